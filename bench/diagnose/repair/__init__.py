"""Search for a few edits that repair a solver: list candidates, screen them, and verify one."""
