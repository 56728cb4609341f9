"""Step 1: turn the user's arguments into `Solver` records, with snapshots of their sources."""
