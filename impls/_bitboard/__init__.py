"""The searches that `numba_bitboard` chooses from. Bit c of a set stands for cell c."""
