"""The schema of `data/operators.yaml`."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Literal

import onnx

from feedstock_gen.model.fields import Data, Many, Prose, Version
from feedstock_gen.verify.facts import at_least, in_order, load_facts


class Restriction(Data):
    """One condition on a node. It holds in the releases from `since` until `before`."""

    operators: Many[str]
    since: Version | None = None
    before: Version | None = None
    input: int = 0
    unless_attribute: str | None = None
    """A node with this attribute is exempt."""
    gives_wrong_numbers: bool = False
    """TensorRT takes a node that breaks it, and computes something else."""
    must_be: Literal["constant", "zero", "given", "absent", "static"] | None = None
    not_types: Many[str] = ()
    ranks: Many[int] = ()
    at_most: int | None = None
    attribute: str | None = None
    values: Many[str] = ()
    without: str | None = None
    """Text that the attribute must not hold."""
    outputs: int | None = None
    """How many of its outputs TensorRT can give."""
    why: Prose = ""

    def holds_in(self, release: str) -> bool:
        if self.before and at_least(release, self.before):
            return False
        return not self.since or at_least(release, self.since)


class Advice(Data):
    operators: Many[str]
    text: Prose


class Changes(Data):
    """The releases in which the provider's behaviour changes for whole models."""

    inner_uint8_falls_outside: Version = "0"
    fp16_needs_no_option: Version = "0"
    int8_needs_no_option: Version = "0"
    precision_options_ignored: Version = "0"
    round_is_a_scalar: Version = "0"
    branches_may_give_sizes: Version = "0"
    any_operator_in_loops: Version = "0"


class Runtime(Data):
    opset: int
    ir: int
    tensorrt: Version | None = None


class Tables(Data):
    oldest: Version = "0"
    newest: Version = "0"
    changes: Changes = Changes()
    operators: dict[Version, Many[str]] = {}
    plugins: Many[str] = ()
    restrictions: Many[Restriction] = ()
    not_in_loops: Many[str] = ()
    advice: Many[Advice] = ()
    options: dict[str, Literal["switch", "number", "text"]] = {}
    option_since: dict[str, Version] = {}
    runtimes: dict[Version, Runtime] = {}
    expanded: Many[str] = ()
    same_shape: dict[str, Many[str]] = {}
    other_shape: dict[str, Many[str]] = {}

    @classmethod
    def load(cls, root: Path) -> "Tables":
        return load_facts(cls, "operators.yaml", root)

    @cached_property
    def first_release(self) -> dict[str, str]:
        newest_first = reversed(in_order(list(self.operators)))
        return {name: release for release in newest_first for name in self.operators[release]}

    @property
    def turning_points(self) -> set[str]:
        """The releases in which something is first taken."""
        lifted = (each.before for each in self.restrictions if each.before)
        return {*self.operators, *lifted, *self.changes.model_dump().values()}

    def runtime_for(self, tensorrt: str) -> str:
        """Returns the newest ONNX Runtime that works with this TensorRT."""
        fitting = [
            version
            for version, runtime in self.runtimes.items()
            if runtime.tensorrt and at_least(tensorrt, runtime.tensorrt)
        ]
        return in_order(fitting)[-1] if fitting else in_order(list(self.runtimes))[0]

    def limits_of(self, version: str) -> Runtime:
        """Returns an ONNX Runtime's limits. An unlisted one has those of its forerunner."""
        listed = in_order(list(self.runtimes))
        return self.runtimes[next((v for v in listed[::-1] if at_least(version, v)), listed[0])]

    def too_new(self, model: onnx.ModelProto, runtime: str) -> Iterator[tuple[str, str]]:
        """Yields why this ONNX Runtime is too old for the model, and what to do."""
        limits = self.limits_of(runtime)
        opsets = [each.version for each in model.opset_import if each.domain in ("", "ai.onnx")]
        if (opset := max(opsets, default=0)) > limits.opset:
            cause = f"ONNX Runtime {runtime} loads opsets up to {limits.opset}, and it has {opset}"
            yield cause, f"export it with opset {limits.opset} or lower"
        if not 3 <= model.ir_version <= limits.ir:
            cause = f"ONNX Runtime {runtime} does not load IR version {model.ir_version}"
            yield cause, f"save it with ir_version={limits.ir}"
