"""Step 6: turn samples into speed-ups, intervals, ranks and verdicts, with pure functions."""
