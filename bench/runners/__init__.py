"""Step 3: run a solver on boards in another process, and return its answers and times."""
