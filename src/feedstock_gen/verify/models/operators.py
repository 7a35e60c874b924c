"""Whether one release of TensorRT takes a node, and why not."""

from collections import defaultdict
from collections.abc import Container

import numpy as np

from feedstock_gen.verify.facts import at_least
from feedstock_gen.verify.models.graph import Graph, Node
from feedstock_gen.verify.models.shapes import PLUGIN_DOMAIN
from feedstock_gen.verify.models.tables import Restriction, Tables
from feedstock_gen.verify.tensorrt import DataTypes, TensorRT

QUANTIZERS = ("QuantizeLinear", "DequantizeLinear")
EXCLUDED = "trt_op_types_to_exclude"
_MOST_DIMENSIONS = 8
# No TensorRT has double, and every release's parser casts it to float32.
_ALWAYS_CAST = "double"


def _texts(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [v.decode(errors="replace") if isinstance(v, bytes) else str(v) for v in values]


def _input_fault(rule: Restriction, node: Node, graph: Graph) -> str | None:
    name = node.input(rule.input)
    if rule.must_be in ("given", "absent"):
        return rule.why if bool(name) != (rule.must_be == "given") else None
    if not name:
        return None
    if (kind := graph.element_type(name)) in rule.not_types:
        return rule.why or f"its input is {kind}"
    dims = graph.dims(name)
    if rule.ranks and dims is not None and len(dims) not in rule.ranks:
        return f"its input has {len(dims)} dimensions"
    if rule.must_be == "static":
        return None if graph.is_static(name) or name in graph.guessed else rule.why
    if rule.must_be and name not in graph.constants:
        return rule.why
    if rule.must_be == "zero" or rule.at_most:
        value = graph.value(name)
        numbers = np.abs(np.asarray(0 if value is None else value, np.float64))
        return rule.why if (numbers > (rule.at_most or 0)).any() else None
    return None


def _fault(rule: Restriction, node: Node, graph: Graph) -> str | None:
    if rule.unless_attribute and node.attribute(rule.unless_attribute) is not None:
        return None
    if rule.outputs and len(node.outputs) > rule.outputs:
        return rule.why or f"it has {len(node.outputs)} outputs"
    if rule.attribute and (value := node.attribute(rule.attribute)) is not None:
        for text in _texts(value):
            is_allowed = not rule.values or text.removesuffix(".0") in rule.values
            if not is_allowed or (rule.without and rule.without in text):
                return rule.why or f"its {rule.attribute} is {text}"
    return _input_fault(rule, node, graph)


class Parser:
    """The judgements of one release's ONNX parser."""

    def __init__(
        self, tables: Tables, types: DataTypes, tensorrt: TensorRT, excluded: Container[str]
    ) -> None:
        self.excluded = excluded
        self.tables, self.types, self.tensorrt = tables, types, tensorrt
        self.rules: dict[str, list[Restriction]] = defaultdict(list)
        for rule in (rule for rule in tables.restrictions if rule.holds_in(tensorrt.version)):
            for operator in rule.operators:
                self.rules[operator].append(rule)
        self._taken: dict[str, bool] = {}

    def is_from(self, release: str) -> bool:
        return at_least(self.tensorrt.version, release)

    def casts(self, kind: str) -> bool:
        """Tells whether it lacks this type, and computes in a narrower one."""
        known = self.types.of_onnx(kind)
        return kind == _ALWAYS_CAST or bool(
            known and known.cast_before and not self.tensorrt.has(known)
        )

    def takes(self, kind: str) -> bool:
        if kind not in self._taken:
            known = self.types.of_onnx(kind)
            self._taken[kind] = self.casts(kind) or bool(known and self.tensorrt.has(known))
        return self._taken[kind]

    def lacks_operator(self, node: Node) -> str | None:
        """Says what the parser refuses by its name alone."""
        if node.proto.op_type in self.excluded:
            return f"{EXCLUDED} names it"
        if node.proto.domain == PLUGIN_DOMAIN or node.operator in self.tables.plugins:
            return None
        first = self.tables.first_release.get(node.operator)
        if first is None:
            return "no release has it"
        return None if self.is_from(first) else f"TensorRT {first} is the first with it"

    def refuses(self, node: Node, graph: Graph) -> str | None:
        """Says what the parser refuses when it tries the node."""
        for name in (*node.reads, *node.outputs):
            if (kind := graph.element_type(name)) and not self.takes(kind):
                return f"TensorRT lacks the type {kind}"
            if len(graph.dims(name) or ()) > _MOST_DIMENSIONS:
                return f"it has a tensor of over {_MOST_DIMENSIONS} dimensions"
        if node.operator == "Cast":
            kinds = {graph.element_type(node.input(0)), graph.element_type(node.outputs[0])}
            if "uint8" in kinds and kinds.isdisjoint(("float", "float16", "double", None)):
                return "uint8 is cast only to and from float and float16"
        return self._broken_rule(node, graph, gives_wrong_numbers=False)

    def miscomputes(self, node: Node, graph: Graph) -> str | None:
        """Says why a node that it takes gives wrong numbers."""
        return self._broken_rule(node, graph, gives_wrong_numbers=True)

    def _broken_rule(self, node: Node, graph: Graph, *, gives_wrong_numbers: bool) -> str | None:
        for rule in self.rules.get(node.operator, ()):
            if rule.gives_wrong_numbers == gives_wrong_numbers and (
                why := _fault(rule, node, graph)
            ):
                return why
        return None
