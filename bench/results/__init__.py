"""The record of a run or a check, and its place on disk."""
