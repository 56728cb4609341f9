"""Solvers in processes that can be killed. Boards go in, outcomes come out."""
