"""Predicts whether TensorRT runs a model whole, runs it in pieces, or refuses it."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.errors import InputError
from feedstock_gen.verify.facts import at_least, in_order
from feedstock_gen.verify.models import naming
from feedstock_gen.verify.models.flow import Flow
from feedstock_gen.verify.models.folding import as_loaded
from feedstock_gen.verify.models.graph import Graph
from feedstock_gen.verify.models.loading import load
from feedstock_gen.verify.models.operators import EXCLUDED, QUANTIZERS, Parser
from feedstock_gen.verify.models.partition import Partition, partition
from feedstock_gen.verify.models.reading import ModelFile
from feedstock_gen.verify.models.sizes import Sizes, Span
from feedstock_gen.verify.models.tables import Tables
from feedstock_gen.verify.results import listing, printable, shortened
from feedstock_gen.verify.tensorrt import DataTypes, TensorRT

Verdict = Literal["whole", "split", "refused"]
FP16, INT8 = "trt_fp16_enable", "trt_int8_enable"
_FIRST_RUNTIME_TO_EXPAND = "1.17"
_FIRST_RUNTIME_TO_CHECK_LINKS = "1.24"


@dataclass(frozen=True)
class Refusal:
    kind: Literal["load", "shapes", "operators", "types", "option"]
    cause: str
    remedy: str = ""
    operator: str = ""


@dataclass
class Prediction:
    parser: Parser
    runtime: str
    """The version of ONNX Runtime that it assumes."""
    cut: Partition = field(default_factory=Partition)
    refusals: list[Refusal] = field(default_factory=list)
    precisions: tuple[str, ...] = ()
    """The options that belong to the precisions in the model."""
    needed_options: tuple[str, ...] = ()
    """Those of them without which this release refuses the model."""

    @property
    def verdict(self) -> Verdict:
        return "refused" if self.refusals else "split" if self.cut.outside else "whole"

    @property
    def loads_with_options(self) -> bool:
        return all(each.kind == "option" for each in self.refusals)

    @property
    def is_whole_with_options(self) -> bool:
        return not self.cut.outside and self.loads_with_options


def few(names: "Mapping[str, None] | list[str]") -> str:
    return listing(map(shortened, names), most=2)


def is_on(value: str | None) -> bool:
    return (value or "").lower() in ("1", "true")


def _precisions(cut: Partition) -> Iterator[str]:
    for node, graph in cut.inside:
        if node.operator in QUANTIZERS:
            yield INT8
        if "float16" in map(graph.element_type, (*node.reads, *node.outputs)):
            yield FP16


def _casts(cut: Partition) -> Iterator[tuple[str | None, str | None]]:
    """Yields the types from which and to which TensorRT casts."""
    for node, graph in (each for each in cut.inside if each[0].operator == "Cast"):
        yield graph.element_type(node.input(0)), graph.element_type(node.outputs[0])


def _build_refusals(found: Prediction) -> Iterator[Refusal]:
    """Yields what the parser lets through, and then fails or gives wrong numbers."""
    parser, cut = found.parser, found.cut
    if cut.inner_uint8:
        cause = f"uint8 may only be cast at an input or an output: {few(cut.inner_uint8)}"
        yield Refusal("types", cause, "cast uint8 inputs to float first, and cast to uint8 last")
    is_weakly_typed = not parser.is_from(parser.tables.changes.int8_needs_no_option)
    if is_weakly_typed and any("int8" in kinds for kinds in _casts(cut)):
        cause = "int8 may only stand between QuantizeLinear and DequantizeLinear"
        yield Refusal("types", cause, "use int32 or float in place of int8")
    if INT8 in found.needed_options and cut.has_float_engine:
        yield Refusal("operators", f"with {INT8}, each engine needs a quantized node")
    causes: dict[str, str] = {}
    for node, graph in cut.inside:
        if why := parser.miscomputes(node, graph):
            causes[node.operator] = f"{node.operator} gives wrong numbers: {why}"
        elif parser.lacks_operator(node) and not at_least(found.runtime, _FIRST_RUNTIME_TO_EXPAND):
            causes[node.operator] = f"ONNX Runtime {found.runtime} fails to expand {node.operator}"
    for operator, cause in causes.items():
        yield Refusal("operators", cause, f"replace {operator}", operator)


class Model:
    """A model's file as an ONNX Runtime loads it, and what its user will give the provider."""

    def __init__(
        self,
        project: Project,
        file: ModelFile,
        tables: Tables,
        prefix: Path | None,
        runtime: str,
        *,
        options: Mapping[str, str] | None = None,
        spans: Mapping[str, Span] | None = None,
        is_deployed: bool = False,
    ) -> None:
        """`is_deployed` says that the user's program will get the options that we add."""
        self.file, self.path, self.tables, self.types = file, file.path, tables, DataTypes(project)
        self.options, self.spans, self.is_deployed = dict(options or {}), spans or {}, is_deployed
        self.loaded = load(file, tables, prefix, runtime)
        self.graph = self.loaded.graph

    @cached_property
    def sizes(self) -> Sizes:
        sizes = Sizes(self.loaded, self.graph or Graph(), self.spans if self.graph else {})
        sizes.narrow()
        return sizes

    @cached_property
    def _flow(self) -> Flow:
        return Flow(self.sizes)

    def _load_faults(self, runtime: str) -> list[tuple[str, str]]:
        answer, fault = self.loaded.answer, self.loaded.fault
        whole_files = "put the model's whole weight files into its folder"
        known = [(cause, whole_files) for cause in self.file.weight_faults]
        # The ONNX Runtime that will run it has the last word on what it loads.
        if not (answer and answer.is_own and not answer.error):
            known += self.tables.too_new(self.file.proto, runtime)
            if at_least(runtime, _FIRST_RUNTIME_TO_CHECK_LINKS):
                known += [
                    (f"its weight file {file.name} is a link to another folder", whole_files)
                    for file in self.file.linked_away
                ]
        if fault:
            known.append((shortened(fault.cause, 300), fault.remedy))
        if answer and answer.error and answer.speaks_for(runtime) and not known:
            cause = f"{answer} does not load it: {shortened(answer.error, 300)}"
            known.append((cause, "export the model again"))
        return known

    def _flow_refusals(self, found: Prediction) -> Iterator[Refusal]:
        if found.cut.unseen:
            cause = (
                f"ONNX Runtime {found.runtime} loses {few(found.cut.unseen)}, which a body reads"
            )
            yield Refusal("operators", cause, "use a newer ONNX Runtime")
        for node, graph in (each for each in found.cut.inside if each[0].bodies):
            for fault in self._flow.faults(node, graph, found.parser):
                cause = f"its {shortened(node.label)} {fault.cause}"
                yield Refusal("operators", cause, fault.remedy, node.operator)

    def predict(self, tensorrt: TensorRT, runtime: str | None = None) -> Prediction:
        excluded = self.options.get(EXCLUDED, "").split(",")
        parser = Parser(self.tables, self.types, tensorrt, excluded)
        runtime = runtime or self.tables.runtime_for(tensorrt.version)
        faults = [Refusal("load", *each) for each in self._load_faults(runtime)]
        found = Prediction(parser, runtime, refusals=faults)
        if (graph := self.graph) is None:
            return found
        cut = found.cut = partition(graph, parser, runtime, self.loaded.inference)

        read = {name for node in graph.nodes for name in node.reads}
        if bare := [name for name in graph.inputs if name in read and graph.lacks_rank(name)]:
            cause = f"the input {few(bare)} has no shape, on which TensorRT gives wrong numbers"
            remedy = f"declare the shape of the input {few(bare)}; its sizes may be names"
            found.refusals.append(Refusal("shapes", cause, remedy))
        elif cut.shapeless:
            cause = f"where the graph is cut, there is no shape for {few(cut.shapeless)}"
            found.refusals.append(Refusal("shapes", cause))

        changes, needed = self.tables.changes, []
        found.precisions = tuple(sorted(set(_precisions(cut))))
        casts_to_half = any(target == "float16" for _, target in _casts(cut))
        if casts_to_half and not parser.is_from(changes.fp16_needs_no_option):
            needed.append(FP16)
        if INT8 in found.precisions and not parser.is_from(changes.int8_needs_no_option):
            needed.append(INT8)
        found.needed_options = tuple(needed)
        found.refusals += [*_build_refusals(found), *dict.fromkeys(self._flow_refusals(found))]
        for option in found.needed_options:
            if not is_on(self.options.get(option, str(self.is_deployed))):
                remedy = (
                    f"give the provider {option}=True, and tell verify so with "
                    f"--provider-option {option}=True"
                )
                found.refusals.append(Refusal("option", f"it needs {option}", remedy))
        return found

    @cached_property
    def _releases(self) -> list[str]:
        types = (each.since for each in self.types.table.values() if each.since)
        runtimes = (each.tensorrt for each in self.tables.runtimes.values() if each.tensorrt)
        return in_order({*self.tables.turning_points, *types, *runtimes})

    def first_whole(self, after: str | None = None) -> str | None:
        """Returns the first release that takes the model whole, given the options that it needs."""
        for release in self._releases if self.graph else ():
            is_later = not (after and at_least(after, release))
            if is_later and self.predict(TensorRT(release, "")).is_whole_with_options:
                return release
        return None

    def is_mended_by_names(self, found: Prediction) -> bool:
        """Tells whether the model that `--save-shapes` writes has a shape at each cut."""
        if self.graph is None:
            return False
        trial, inference = deepcopy(self.loaded.proto), self.loaded.inference
        naming.declare(trial, naming.named_shapes(trial, self.graph))
        graph = as_loaded(trial, inference)
        return not partition(graph, found.parser, found.runtime, inference).shapeless

    def save_with_shapes(self, target: Path) -> None:
        if self.graph is None:
            raise InputError(printable(f"{self.path} does not load: {self.loaded.fault}"))
        naming.save_with_shapes(
            self.path, naming.named_shapes(self.loaded.proto, self.graph), target
        )
