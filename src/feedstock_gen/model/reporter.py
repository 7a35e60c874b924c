"""A long task reports its progress here. The command line shows it; this class stays silent."""


class Reporter:
    def note(self, message: str) -> None:
        pass

    def warn(self, message: str) -> None:
        pass

    def step(self, title: str) -> None:
        """A new step begins, and the last one's count ends."""

    def count(self, done: int, total: int | None, unit: str = "") -> None:
        """`unit` is "B" for bytes."""
