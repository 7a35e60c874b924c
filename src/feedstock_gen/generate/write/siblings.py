"""The constraints that keep the outputs of one recipe to one variant when they are installed.

pin_subpackage(exact=True) cannot do this: it picks the wrong variant when one call builds several.
"""

import re
from collections.abc import Sequence
from typing import Any

from ruamel.yaml.comments import CommentedMap

from feedstock_gen.feedstock.job import Job
from feedstock_gen.generate.recipe_context import jinja
from feedstock_gen.generate.write import conditions

_EXPRESSION = re.compile(r"\$\{\{.*?\}\}")


def _glob_of(own_string: str) -> str:
    """Puts `*` for the hash and the Python in a recipe's own build string."""

    def general(match: re.Match[str]) -> str:
        expression = re.sub(r"\bhash\b|\bpython *\| *version_to_buildstring", '"*"', match[0])
        is_any = re.search(r'\bpython\b|^\$\{\{ *"\*" *\}\}$', expression)
        return "*" if is_any else expression

    return re.sub(r"\*+", "*", _EXPRESSION.sub(general, own_string))


def _serves_any_variant(output: CommentedMap) -> bool:
    # A noarch package that only some variants build is meant for the others too.
    return bool(output.get("build", {}).keys() >= {"noarch", "skip"})


class Siblings:
    """Reads a recipe's package outputs, before the generator has added to them."""

    def __init__(
        self, outputs: Sequence[CommentedMap], jobs: Sequence[Job], markers: Sequence[str]
    ) -> None:
        self.jobs = jobs
        self.packages = [dict(output["package"]) for output in outputs]
        self.own_strings = [output.get("build", {}).get("string") for output in outputs]
        self.is_shared = list(map(_serves_any_variant, outputs))
        self.per_python = frozenset[int]().union(*(job.per_python for job in jobs))
        # The globs `h*` and `py*` would also take in such a marker.
        self.needs_regex = any(marker.startswith(("h", "py")) for marker in markers)

    def _build(self, position: int, job: Job) -> str:
        if own := self.own_strings[position]:
            return _glob_of(str(own))
        variant, number = jinja("variant_name"), jinja("build_number")
        if self.needs_regex:
            return f"^{variant}_(py[0-9]+t?_)?h[0-9a-f]+_{number}$"
        per_python = job.per_python if position in job.positions else self.per_python
        return f"{variant}_{'py' if position in per_python else 'h'}*_{number}"

    def _pins(self, position: int, job: Job) -> list[str]:
        pins: dict[str, str] = {}
        for other, package in enumerate(self.packages):
            # Two outputs may share a name, as under `then` and `else`. The one that is made counts.
            name = package["name"]
            if name != self.packages[position]["name"] and (
                name not in pins or other in job.positions
            ):
                pins[name] = f"{name} =={package['version']}"
                if not (self.is_shared[position] or self.is_shared[other]):
                    pins[name] += f" {self._build(other, job)}"
        return list(pins.values())

    def constraints(self, position: int) -> list[Any]:
        """Gives the `run_constraints` of the output at this position."""
        users: dict[str, list[Job]] = {}
        for job in self.jobs:
            for pin in self._pins(position, job):
                users.setdefault(pin, []).append(job)
        tests = {pin: conditions.test_for(jobs, self.jobs) for pin, jobs in users.items()}
        return [{"if": test, "then": pin} if test else pin for pin, test in tests.items()]
