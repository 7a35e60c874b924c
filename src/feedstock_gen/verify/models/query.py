"""What `--model` and the options that go with it ask for."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.checks import Check
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.promises import ShapeInference
from feedstock_gen.tools.writing import write_file
from feedstock_gen.verify import tensorrt
from feedstock_gen.verify.models import inputs, measuring
from feedstock_gen.verify.models.options import parse_options
from feedstock_gen.verify.models.prediction import Model
from feedstock_gen.verify.models.reading import ModelFile, read_model
from feedstock_gen.verify.models.report import Assessment
from feedstock_gen.verify.models.sizes import PROFILE_OPTIONS, parse_spans
from feedstock_gen.verify.models.tables import Tables
from feedstock_gen.verify.results import Report


def _check_target(target: Path, model: ModelFile) -> None:
    if target.exists() and not target.is_file():
        raise InputError(f"--save-options: {target} is no plain file", "Name a .json file.")
    is_own = target.exists() and any(map(target.samefile, (model.path, *model.weight_files)))
    if is_own or target.suffix.lower() == ".onnx":
        raise InputError(f"--save-options: {target} is for a model", "Name a .json file.")


def _is_usable(predicted: str, measured: dict[str, Any]) -> bool:
    """What a GPU did outweighs the prediction."""
    if not measured.get("verdict"):
        return predicted != "refused"
    return measured["verdict"] != "refused" and not measured["trials"][0]["is_wrong"]


class Query:
    def __init__(
        self,
        project: Project,
        path: Path,
        release: str | None = None,
        options: Iterable[str] = (),
        say: Callable[[str], None] = lambda _: None,
        *,
        shapes: Iterable[str] = (),
        options_file: Path | None = None,
    ) -> None:
        self.project, self.say, self.options_file = project, say, options_file
        tables = self.tables = Tables.load(project.root)
        self.options, self.spans = parse_options(options, tables), parse_spans(shapes)
        if self.spans and self.options.keys() & set(PROFILE_OPTIONS):
            raise InputError("--shape cannot go with profiles in --provider-option; give one")
        self.tensorrt = tensorrt.named(project, release, tables.oldest, tables.newest)
        self.is_pinned = release is not None
        self.file = read_model(path)
        if options_file:
            _check_target(options_file, self.file)
        self.runs = False
        self.inputs_file: Path | None = None
        self._models: dict[tuple[Path | None, str], Model] = {}

    def model(self, environment: Path | None = None, runtime: str | None = None) -> Model:
        """Returns the model as the ONNX Runtime of `environment` loads it, if that has one."""
        key = environment, runtime or self.tables.runtime_for(self.tensorrt.version)
        if key not in self._models:
            self.say(f"loading {self.file.path.name}")
            self._models[key] = Model(
                self.project,
                self.file,
                self.tables,
                *key,
                options=self.options,
                spans=self.spans,
                is_deployed=self.options_file is not None,
            )
        return self._models[key]

    def feed(self, model: Model) -> dict[str, Any]:
        if not (model.graph and self.runs):
            return {}
        if not self.inputs_file:
            return inputs.generated(model.graph, model.sizes.usual)
        feed = inputs.from_file(model.graph, self.inputs_file)
        model.sizes.cover({name: array.shape for name, array in feed.items()})
        return feed

    def prepare_run(self, file: Path | None) -> dict[str, Any]:
        """Reads the inputs, so that a fault comes to light before an environment is made."""
        self.runs, self.inputs_file = True, file
        return self.feed(self.model())

    def report(
        self,
        *,
        found: tensorrt.TensorRT | None = None,
        runtime: str | None = None,
        inference: ShapeInference | None = None,
        environment: Path | None = None,
        has_gpu: bool = False,
    ) -> Report:
        """Judges the model. `found` and `runtime` are a package's TensorRT and ONNX Runtime.

        `environment` is where that package is installed.
        """
        environment = environment and environment.resolve()
        release = self.tensorrt if self.is_pinned or not found else found
        runtime = runtime or self.tables.runtime_for(release.version)
        model = self.model(environment, runtime)
        feed = self.feed(model)
        prediction = model.predict(release, runtime)
        assessment = Assessment(model, prediction, inference)
        checks, facts = assessment.checks(), assessment.as_json()
        if self.runs and (not model.graph or self.file.weight_faults):
            checks.append(Check(measuring.NAME, "skipped", "it does not load"))
        elif self.runs and environment and has_gpu:
            check, facts["gpu"] = measuring.measure(
                assessment.settings, feed, environment, self.say
            )
            checks.append(check)
        elif self.runs:
            why = "it needs a GPU, and an installed onnxruntime module with TensorRT"
            checks.append(Check(measuring.NAME, "failed", why))
        if self.options_file:
            is_usable = _is_usable(prediction.verdict, facts.get("gpu", {}))
            facts["providers"] = assessment.settings.providers() if is_usable else None
        return Report(str(model.path), tuple(checks), model=facts)

    def save_options(self, reports: Iterable[Report]) -> str:
        """Writes the provider list if the reports agree on one, and says what became of it."""
        lists = [report.model["providers"] for report in reports if report.model]
        if not (self.options_file and lists and all(lists)):
            return f"{self.options_file} was not written, since TensorRT does not run the model."
        if any(each != lists[0] for each in lists):
            raise InputError(
                "--save-options: these machines or packages need different settings",
                "Save a file for each, with one --for or one package.",
            )
        write_file(self.options_file, f"{json.dumps(lists[0], indent=2)}\n".encode())
        return f"Wrote {self.options_file}."
