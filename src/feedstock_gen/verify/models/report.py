"""Words a prediction as checks that fit one screen, and as JSON with the whole lists."""

import shlex
from collections import Counter
from collections.abc import Iterator
from typing import Any

from feedstock_gen.model.checks import Check, Status, counted
from feedstock_gen.model.promises import ShapeInference
from feedstock_gen.model.versions import short
from feedstock_gen.verify.facts import at_least
from feedstock_gen.verify.models.graph import Graph
from feedstock_gen.verify.models.inputs import example_profiles
from feedstock_gen.verify.models.prediction import FP16, Model, Prediction, few
from feedstock_gen.verify.results import listing, printable, shortened

NAME = "model"
_MOST_OPERATOR_LINES = 5
_LONGEST_PROFILE = 110


def _check(name: str, status: Status, *lines: str) -> Check:
    return Check(name, status, printable("\n".join(filter(None, lines))))


class Assessment:
    """A prediction with its remedies."""

    def __init__(
        self, model: Model, found: Prediction, inference: ShapeInference | None = None
    ) -> None:
        self.model, self.found, self.inference = model, found, inference
        self.tensorrt = found.parser.tensorrt
        self.outside = Counter(node.operator for node, _ in found.cut.outside)
        later = None if found.is_whole_with_options else model.first_whole(self.tensorrt.version)
        self.first_whole = later or model.first_whole()
        self.remedies = list(dict.fromkeys(self._remedies()))
        whole = model.graph and found.is_whole_with_options
        self.profiles = example_profiles(model.graph) if model.graph and whole else {}

    def _shapes_remedy(self) -> str:
        path, shapeless = self.model.path, self.found.cut.shapeless
        files = {"MODEL": str(path), "OUTPUT": str(path.with_suffix(".shapes.onnx"))}

        def command(text: str) -> str:
            return shlex.join(files.get(word, word) for word in text.split())

        if self.model.is_mended_by_names(self.found):
            save = command("feedstock-gen verify --model MODEL --save-shapes OUTPUT")
            return f"to have it split and not refused, run {save}"
        remedy = f"to have it split and not refused, add value_info for {few(shapeless)}"
        if self.inference:
            remedy += f"; with onnx and sympy installed, try {command(self.inference.command)}"
        return remedy

    def _remedies(self) -> Iterator[str]:
        found = self.found
        if self.first_whole and not found.is_whole_with_options:
            is_later = not at_least(self.tensorrt.version, self.first_whole)
            if is_later or found.cut.outside:
                yield f"use TensorRT {self.first_whole}, the first release that takes it whole"
        yield from (refusal.remedy for refusal in found.refusals if refusal.remedy)
        if not self.first_whole:
            troubled = {*self.outside, *(refusal.operator for refusal in found.refusals)}
            advice = [a for a in self.model.tables.advice if troubled.intersection(a.operators)]
            yield from (each.text for each in advice)
            if self.outside and not advice:
                operators = listing(map(shortened, self.outside), most=4)
                yield f"replace {operators}, or move that work out of the model"
        if any(r.kind == "shapes" and not r.remedy for r in found.refusals):
            yield self._shapes_remedy()

    def _verdict(self) -> Check:
        found, cut = self.found, self.found.cut
        tensorrt = f"TensorRT {short(self.tensorrt.version)} ({self.tensorrt.source})"
        newest, unknown = self.model.tables.newest, ""
        if not at_least(newest, short(self.tensorrt.version, 2)):
            unknown = f"warning: its operators are unknown; taking those of {newest}"
        if found.verdict == "whole":
            since = f"the first release that takes it is {self.first_whole}"
            whole = f"whole: {tensorrt} runs the whole model, in {counted(cut.engines, 'engine')}"
            return _check(NAME, "passed", whole, since if self.first_whole else "", unknown)
        if found.refusals:
            causes = listing((refusal.cause for refusal in found.refusals), "\n", most=3)
            what = f"refused by {tensorrt}: {causes}"
        else:
            what = (
                f"split: {tensorrt} builds {counted(cut.engines, 'engine')}, and leaves "
                f"{counted(len(cut.outside), 'node')} to CUDA or the CPU"
            )
        return _check(NAME, "failed", *(f"remedy: {r}" for r in self.remedies[:4]), what, unknown)

    def _operators(self) -> Check:
        name, cut = "model operators", self.found.cut
        if not cut.outside:
            if causes := [each.cause for each in self.found.refusals if each.kind == "operators"]:
                return _check(name, "failed", listing(causes, "\n", most=_MOST_OPERATOR_LINES))
            return _check(name, "passed", f"TensorRT takes {counted(len(cut.inside), 'node')}")
        by_reason: dict[str, Counter[str]] = {}
        for node, reason in cut.outside:
            by_reason.setdefault(shortened(reason), Counter())[shortened(node.operator)] += 1
        lines = (
            f"{listing((f'{op} x{n}' for op, n in counts.most_common()), most=4)}: {reason}"
            for reason, counts in sorted(by_reason.items(), key=lambda each: -each[1].total())
        )
        return _check(name, "failed", listing(lines, "\n", most=_MOST_OPERATOR_LINES))

    def _shapes(self) -> Check:
        name, cut = "model shapes", self.found.cut
        for refusal in (each for each in self.found.refusals if each.kind == "shapes"):
            count = f"no shape on {counted(len(cut.shapeless), 'tensor')} at the cuts"
            return _check(name, "failed", "an input has no shape" if refusal.remedy else count)
        if cut.uncertain:
            text = f"it is refused unless ONNX Runtime finds the shape of {few(cut.uncertain)}"
            return _check(name, "warning", text)
        where = "each tensor at a cut" if cut.outside else "each input"
        return _check(name, "passed", f"{where} has a shape")

    def _types(self, graph: Graph) -> Check:
        parser, table = self.found.parser, self.model.types
        tensors: dict[str, list[str]] = {}
        for each in graph.with_bodies():
            for name in (name for node in each.nodes for name in (*node.reads, *node.outputs)):
                if kind := each.element_type(name):
                    tensors.setdefault(kind, []).append(name)
        present, faults, cast = [], [], []
        for kind, names in tensors.items():
            known = table.of_onnx(kind)
            label = table.common_name(known) if known else kind
            if parser.casts(kind):
                cast.append(label)
            elif known and parser.takes(kind):
                present.append(f"{label} as {known.name.upper()}")
            else:
                since = known and known.since
                first = f"TensorRT {since} is the first with it" if since else "no release has it"
                faults.append(f"it lacks {label}, the type of {few(names)}; {first}")
        faults += [refusal.cause for refusal in self.found.refusals if refusal.kind == "types"]
        return _check(
            "model types",
            "failed" if faults else "passed",
            listing(faults, "\n", most=3) if faults else f"it has {', '.join(present) or 'none'}",
            f"warning: its parser casts {' and '.join(cast)} to 32 bits" if cast else "",
        )

    def _option_lines(self) -> Iterator[str]:
        found, ignored_from = self.found, self.model.tables.changes.precision_options_ignored
        eleven = f"TensorRT {short(ignored_from, 1)}"
        ignored = f"{eleven} ignores it, and computes in the model's own types"
        for option in found.precisions:
            if option in found.needed_options:
                yield f"{option}=True is needed; {eleven} ignores it"
            else:
                yield f"{option} is not needed; {ignored}"
        if FP16 not in found.precisions and found.is_whole_with_options:
            if found.parser.is_from(ignored_from):
                yield f"{FP16}: {ignored}; for fp16, convert the model"
            else:
                yield f"{FP16}=True may be faster, and is less exact; {eleven} ignores it"
        if self.profiles:
            yield "a new input size builds a new engine; to build one, give your ranges as in:"
            if max(map(len, self.profiles.values())) <= _LONGEST_PROFILE:
                yield from (f"  {key}={value}" for key, value in self.profiles.items())
            else:
                yield f"  {', '.join(self.profiles)}, which --json spells out"

    def _options(self) -> Check:
        lacking = any(refusal.kind == "option" for refusal in self.found.refusals)
        lines = list(self._option_lines()) or ["none would make it whole"]
        return _check("model options", "failed" if lacking else "passed", *lines)

    def checks(self) -> list[Check]:
        if (graph := self.model.graph) is None:
            names = ("model operators", "model shapes", "model types", "model options")
            return [self._verdict(), *(Check(n, "skipped", "it does not load") for n in names)]
        parts = (self._operators(), self._shapes(), self._types(graph), self._options())
        return [self._verdict(), *parts]

    def as_json(self) -> dict[str, Any]:
        found = self.found
        return {
            "file": str(self.model.path),
            "tensorrt": self.tensorrt.version,
            "onnxruntime": found.runtime,
            "verdict": found.verdict,
            "engines": None if found.refusals else found.cut.engines,
            "outside": dict(self.outside.most_common()),
            "outside_nodes": [
                {"name": node.proto.name or node.outputs[0], "operator": node.operator, "why": why}
                for node, why in found.cut.outside
            ],
            "why": [refusal.cause for refusal in found.refusals],
            "shapeless": list(found.cut.shapeless),
            "uncertain_shapes": list(found.cut.uncertain),
            "first_whole": self.first_whole,
            "options": dict.fromkeys(found.needed_options, "True"),
            "profiles": self.profiles,
            "remedies": self.remedies,
        }
