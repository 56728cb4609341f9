"""The built-in solvers, one a file. A file dropped in here is registered by its name.

A solver's public names are `solve`, and `solve_batch` and `MAX_CELLS` where it has them.
"""
