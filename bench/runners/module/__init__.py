"""A function in a worker process. This is the harness's end; `child` is the worker's."""
