"""The jobs. Each is one function in a file of its name, and reads as its list of steps.

`job.py` has what they share. This is the only package that joins the harness to `submissions` and
`diagnose`.
"""
