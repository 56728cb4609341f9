"""Find the first wrong step of a search, by logging its values and comparing with the reference."""
