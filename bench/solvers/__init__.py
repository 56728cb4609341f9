"""From what the user named to a `Solver` that holds a snapshot of its source."""
