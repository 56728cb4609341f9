"""Scratch folders, child processes, and the calls that depend on the platform."""
