"""Scripts that run programs on the harness's behalf. The harness never imports them."""
