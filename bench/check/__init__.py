"""Is the solver right, and if not, on which small board and why?"""
