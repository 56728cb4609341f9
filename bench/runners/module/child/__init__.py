"""What runs inside a worker, beside the solver. It imports little, to start quickly."""
