"""The output formats. A printer lays out a report's blocks, and escapes all of their text."""
