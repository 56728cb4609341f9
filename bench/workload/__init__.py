"""Which boards: generated chunks and users' cases, for checking and timing alike."""
