"""The result of one check or test."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["passed", "failed", "skipped", "waived", "warning"]


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    detail: str = ""
    applies: bool = True
    """False where it was skipped for want of anything to check, not because it could not run."""
    remedy: str = ""
    """What to do about it, where it did not pass."""

    @property
    def explanation(self) -> str:
        return "\n".join(filter(None, (self.detail, self.remedy)))

    def as_json(self) -> dict[str, str]:
        found = {"name": self.name, "status": self.status, "detail": self.detail}
        return found | ({"remedy": self.remedy} if self.remedy else {})


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
