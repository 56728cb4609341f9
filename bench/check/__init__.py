"""Step 4: compare answers with the reference, and turn a fault into a small counterexample."""
