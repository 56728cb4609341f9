"""Contest submissions: whole programs and sites' functions, in any language.

The harness knows nothing of this package. `resolver.py` finds submissions, and `loading.py` builds
them and gives them the same interface as any other solver.
"""
