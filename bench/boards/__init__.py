"""Step 2: decide which boards a job uses, and load them with their right answers."""
