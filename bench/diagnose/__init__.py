"""Look inside a solver by running variants of its source: find its faulty line, a repair, or its
costly lines and boards. The harness knows nothing of this package.
"""
