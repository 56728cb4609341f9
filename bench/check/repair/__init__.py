"""Look for a one-line edit that makes a solver right, and verify it."""
