"""The harness. Its public interface is the command line and the result format."""

__all__: list[str] = []
