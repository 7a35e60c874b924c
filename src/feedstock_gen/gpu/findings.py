"""Collects everything that stands against one combination, so that it is all said at once."""

from dataclasses import dataclass, field
from typing import get_args

from feedstock_gen.model.feedstock import Compiled, Condition, ExclusionKind
from feedstock_gen.model.naming import NO_CUDA, Variant
from feedstock_gen.model.versions import in_range

_GRAVEST_FIRST: tuple[ExclusionKind, ...] = get_args(ExclusionKind)


@dataclass
class Findings:
    unmet: list[tuple[ExclusionKind, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def refuse(self, kind: ExclusionKind, reason: str) -> None:
        self.unmet.append((kind, reason if reason.endswith(".") else f"{reason}."))

    def verdict(self) -> tuple[ExclusionKind, str]:
        """Returns the gravest kind, and all the reasons."""
        ordered = sorted(self.unmet, key=lambda item: _GRAVEST_FIRST.index(item[0]))
        return ordered[0][0], " ".join(dict.fromkeys(reason for _, reason in ordered))


def cuda_in(cuda: str, wanted: str) -> bool:
    return cuda == wanted if NO_CUDA in (cuda, wanted) else in_range(cuda, wanted)


def holds(condition: Condition, platform: str, variant: Variant, compiled: Compiled) -> bool:
    return (
        (not condition.platform or platform in condition.platform)
        and (condition.cuda is None or cuda_in(variant.cuda, condition.cuda))
        and all(variant.has(marker) for marker in condition.markers)
        and not any(variant.has(marker) for marker in condition.without)
        and (not condition.compiled or compiled in condition.compiled)
    )
