"""Is the solver really faster?"""
