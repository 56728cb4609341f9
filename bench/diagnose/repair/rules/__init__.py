"""The kinds of edit. Each file has a function `edits` that yields every edit of its kind."""
