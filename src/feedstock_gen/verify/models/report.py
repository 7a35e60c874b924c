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
from feedstock_gen.verify.models.prediction import Model, Prediction, few
from feedstock_gen.verify.models.settings import Settings
from feedstock_gen.verify.results import listing, not_applicable, printable, shortened

NAME = "model"
_MOST_OPERATOR_LINES = 5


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
        self.settings = Settings(model, found)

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

    def _has_new_quantized_biases(self) -> bool:
        own = {name for node in self.model.file.proto.graph.node for name in node.output}
        return any(
            node.operator == "DequantizeLinear" and "int32" in why and node.outputs[0] not in own
            for node, why in self.found.cut.outside
        )

    def _remedies(self) -> Iterator[str]:
        found = self.found
        if self.first_whole and not found.is_whole_with_options:
            is_later = not at_least(self.tensorrt.version, self.first_whole)
            if is_later or found.cut.outside:
                yield f"use TensorRT {self.first_whole}, the first release that takes it whole"
        yield from (refusal.remedy for refusal in found.refusals if refusal.remedy)
        if self._has_new_quantized_biases():
            yield (
                "ONNX Runtime quantizes its biases to int32 as it loads; give InferenceSession "
                "disabled_optimizers=['WeightBiasQuantization']"
            )
        elif not self.first_whole:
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

    def _loading(self, graph: Graph) -> Check:
        name, answer = "model loading", self.model.loaded.answer
        if any(refusal.kind == "load" for refusal in self.found.refusals):
            return not_applicable(name, "it does not load")
        if answer and answer.error:
            text = f"the older {answer} does not load it: {shortened(answer.error, 200)}"
            return _check(name, "warning", text)
        if answer:
            return _check(name, "passed", f"{answer} loads{' and folds' * bool(answer.folded)} it")
        if doubts := [shortened(each, 200) for each in graph.doubts.values()]:
            text = "ONNX's checker has a doubt, which an ONNX Runtime in --prefix would settle:"
            return _check(name, "warning", text, listing(doubts, "\n", most=2))
        return not_applicable(name, "no ONNX Runtime could be asked, so its folding is imitated")

    def checks(self) -> list[Check]:
        if (graph := self.model.graph) is None:
            names = ("model operators", "model shapes", "model types", "model options")
            return [self._verdict(), *(Check(n, "skipped", "it does not load") for n in names)]
        parts = (self._operators(), self._shapes(), self._types(graph), self.settings.check())
        return [self._verdict(), self._loading(graph), *parts]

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
            "profiles": self.settings.profiles,
            "remedies": self.remedies,
        }
