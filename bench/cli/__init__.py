"""The command line: each command parses, calls and prints. Heavy imports wait till it runs."""
