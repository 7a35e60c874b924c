"""What `--model` and the options that go with it ask for."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.checks import Check
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.promises import ShapeInference
from feedstock_gen.verify import tensorrt
from feedstock_gen.verify.models import inputs, measuring
from feedstock_gen.verify.models.prediction import Model
from feedstock_gen.verify.models.report import Assessment
from feedstock_gen.verify.results import Report


def _provider_options(typed: Iterable[str]) -> dict[str, str]:
    options = {}
    for text in typed:
        name, _, value = text.partition("=")
        if not (name.startswith("trt_") and value):
            raise InputError(
                f"--provider-option {text!r}: expected trt_NAME=VALUE, as in trt_int8_enable=True"
            )
        options[name] = value.capitalize() if value.lower() in ("true", "false") else value
    return options


class Query:
    def __init__(
        self,
        project: Project,
        path: Path,
        release: str | None = None,
        options: Iterable[str] = (),
        say: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.model, self.say = Model(project, path, _provider_options(options)), say
        tables = self.model.tables
        self.tensorrt = tensorrt.named(project, release, tables.oldest, tables.newest)
        self.is_pinned = release is not None
        self.runs = False
        self.feed: dict[str, Any] = {}

    def prepare_run(self, file: Path | None) -> None:
        """Reads the inputs, so that a fault comes to light before an environment is made."""
        self.runs = True
        if graph := self.model.graph:
            self.feed = inputs.from_file(graph, file) if file else inputs.generated(graph)

    def report(
        self,
        *,
        found: tensorrt.TensorRT | None = None,
        runtime: str | None = None,
        inference: ShapeInference | None = None,
        prefix: Path | None = None,
    ) -> Report:
        """Judges the model. `found` and `runtime` are a package's TensorRT and ONNX Runtime.

        `prefix` is an environment in which the model can run on a GPU.
        """
        release = self.tensorrt if self.is_pinned or not found else found
        prediction = self.model.predict(release, runtime)
        assessment = Assessment(self.model, prediction, inference)
        checks, facts = assessment.checks(), assessment.as_json()
        if self.runs and not self.model.graph:
            checks.append(Check(measuring.NAME, "skipped", "it does not load"))
        elif self.runs and prefix:
            check, facts["gpu"] = measuring.measure(
                self.model, prediction, self.feed, prefix.resolve(), self.say
            )
            checks.append(check)
        elif self.runs:
            why = "it needs a GPU, and an installed onnxruntime module with TensorRT"
            checks.append(Check(measuring.NAME, "failed", why))
        return Report(str(self.model.path), tuple(checks), model=facts)
