"""A long task reports its progress here. The command line shows it; this class stays silent."""


class Reporter:
    def note(self, message: str) -> None:
        pass

    def warn(self, message: str) -> None:
        pass

    def step(self, title: str) -> None:
        """Begins a new step, and ends the last one's count."""

    def count(self, done: int, total: int | None, unit: str = "") -> None:
        """Says how far the step is. `unit` is "B" for bytes."""
