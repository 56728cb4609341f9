"""Step 7: the result record, its files on disk, and the migration of old ones."""
