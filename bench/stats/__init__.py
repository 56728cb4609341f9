"""Ratios, intervals, ranks and comparisons: pure functions of samples."""
