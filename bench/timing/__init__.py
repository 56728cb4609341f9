"""Step 5: time solvers against each other in rounds, and collect the samples."""
