"""Programs that read a board from standard input: build, launch and judge."""
