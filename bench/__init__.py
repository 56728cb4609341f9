"""The harness. Its public interface is `bench.api`, the command line and the result format."""

__all__: list[str] = []
