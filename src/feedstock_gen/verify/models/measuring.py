"""`--gpu --model`: runs a model under each provider, and compares them in one table."""

import json
import math
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from feedstock_gen.model.checks import Check, Status, counted
from feedstock_gen.model.errors import WorkError
from feedstock_gen.verify import gpu
from feedstock_gen.verify.models.prediction import FP16, Model, Prediction, is_on
from feedstock_gen.verify.models.settings import CONTEXT_FILE, CPU, CUDA, TENSORRT, Settings
from feedstock_gen.verify.results import listing, printable, shortened

NAME = "model on gpu"
# As a share of the largest output. Rounding in TF32 or int8 stays below it, and a wrong kernel not.
_MOST_DIFFERENCE = 0.05
_TIMEOUT_SECONDS = 3600
_RESTARTS = {"cached": "cached", "context": "from the context model"}


@dataclass
class Trial:
    name: str
    options: dict[str, str] = field(default_factory=dict)
    ran: dict[str, dict[str, int]] = field(default_factory=dict)
    """The operators that each provider ran, with their counts."""
    milliseconds: float | None = None
    start_seconds: float | None = None
    """From the making of the session to its first result."""
    difference: float | None = None
    """The largest difference from the CPU's output. None where the two cannot be compared."""
    is_wrong: bool = False
    error: str | None = None
    skipped: str | None = None

    @property
    def engines(self) -> int:
        return sum(self.ran.get(TENSORRT, {}).values())

    @property
    def outside(self) -> Counter[str]:
        others = (Counter(counts) for name, counts in self.ran.items() if name != TENSORRT)
        return sum(others, Counter())

    @property
    def verdict(self) -> str:
        return "refused" if self.error else "split" if self.outside else "whole"

    def compare(self, ours: Path, reference: Path) -> None:
        with np.load(ours) as got, np.load(reference) as wanted:
            pairs = [(got[name], wanted[name]) for name in wanted]
        differences = []
        for actual, expected in pairs:
            if actual.shape != expected.shape:
                differences.append(math.inf)
                self.is_wrong = True
                continue
            a, b = actual.astype(np.float64), expected.astype(np.float64)
            with np.errstate(invalid="ignore"):
                gaps = np.where((a == b) | (np.isnan(a) & np.isnan(b)), 0, np.abs(a - b))
            gaps = np.where(np.isnan(gaps), math.inf, gaps)
            differences.append(float(gaps.max(initial=0)))
            if expected.dtype.kind == "f":
                scale = np.abs(b[np.isfinite(b)]).max(initial=0)
                self.is_wrong |= bool(differences[-1] > _MOST_DIFFERENCE * scale + 1e-5)
            else:
                # Rounding may turn a few indices or labels, and by any distance.
                self.is_wrong |= bool(np.count_nonzero(gaps) > _MOST_DIFFERENCE * gaps.size)
        largest = max(differences, default=math.inf)
        self.difference = largest if math.isfinite(largest) else None

    def _who_ran(self) -> str:
        parts = [f"TensorRT: {counted(self.engines, 'engine')}"] * bool(self.engines)
        for provider, counts in self.ran.items():
            if provider != TENSORRT:
                what = listing((f"{op} x{n}" for op, n in Counter(counts).most_common()), most=3)
                parts.append(f"{provider.removesuffix('ExecutionProvider')}: {what}")
        return "; ".join(parts)

    def row(self) -> str:
        if self.milliseconds is None:
            why = self.skipped or f"failed: {shortened(self.error or '', 300)}"
            return f"{self.name:<14} {why}"
        difference = "-" if self.difference is None else f"{self.difference:.2g}"
        difference += " WRONG" * self.is_wrong
        return f"{self.name:<15}{self.milliseconds:>9.3f}  {difference:<12} {self._who_ran()}"


@dataclass(frozen=True)
class _Bench:
    model: Model
    prefix: Path
    folder: Path
    inputs: list[str]
    say: Callable[[str], None]

    def run(
        self, name: str, providers: list[str], options: Mapping[str, str], file: Path | None = None
    ) -> Trial:
        """Runs a trial in a process of its own, so that a crash loses only that one."""
        self.say(f"running {self.model.path.name} under {name}")
        trial, outputs = Trial(name, dict(options)), self.folder / f"{name}.npz"
        order, answer = self.folder / "trial.json", self.folder / f"{name}.json"
        plan = {
            "model": str(file or self.model.path.absolute()),
            "providers": [(each, options if each == TENSORRT else {}) for each in providers],
            "inputs": self.inputs,
            "outputs": str(outputs),
        }
        order.write_text(json.dumps(plan))
        script = Path(__file__).with_name("run_model.py")
        try:
            result = gpu.run_script(
                script, [order, answer], self.prefix, self.folder, _TIMEOUT_SECONDS
            )
        except WorkError as error:
            trial.error = error.message
            return trial
        said: dict[str, Any] = json.loads(answer.read_bytes()) if answer.exists() else {}
        if "ran" in said:
            trial.ran, trial.milliseconds = said["ran"], said["milliseconds"]
            trial.start_seconds = said["start_seconds"]
            if name != "CPU":
                trial.compare(outputs, self.folder / "CPU.npz")
        elif "absent" in said:
            trial.skipped = said["absent"]
        else:
            trial.error = " ".join((said.get("error") or gpu.last_words(result)).split())
        return trial

    def restarts(self, first: Trial, providers: list[str]) -> dict[str, Trial]:
        """Starts again from the caches, and from the context model if the first start left one."""
        if not first.engines:
            return {}
        trials = {"cached": self.run("its caches", providers, first.options)}
        if (context := self.folder / first.options.get(CONTEXT_FILE, "")).is_file():
            trials["context"] = self.run("its context model", providers, first.options, context)
        return trials


def _conclusion(found: Prediction, trials: list[Trial]) -> tuple[Status, list[str]]:
    first, *others, cuda, _ = trials
    if first.skipped:
        return "failed", [first.skipped]
    predicted = "split" if found.loads_with_options else "refused"
    predicted = "whole" if found.is_whole_with_options else predicted
    # A model that gives wrong numbers counts as refused.
    agrees = predicted == ("refused" if first.is_wrong else first.verdict)
    agreement = "as predicted" if agrees else f"the prediction was {predicted}"
    lines = [f"{first.verdict} on the GPU; {agreement}"]
    lines += [f"{t.name} gives other numbers than the CPU" for t in trials if t.is_wrong]
    usable = [t for t in (first, *others) if t.milliseconds and t.engines and not t.is_wrong]
    if usable and cuda.milliseconds and CUDA in cuda.ran:
        speeds = (f"{t.name} is {cuda.milliseconds / (t.milliseconds or 1):.2f}x" for t in usable)
        lines.append(f"{' and '.join(speeds)} as fast as CUDA")
    if first.verdict != "whole" or first.is_wrong:
        return "failed", lines
    return "warning" if any(t.is_wrong or t.error for t in trials) else "passed", lines


def _starts(first: Trial, restarts: Mapping[str, Trial]) -> tuple[Status, list[str]]:
    """Says how long each start took, and whether the later ones were as sound as the first."""
    status: Status = "passed"
    times, faults = [f"first start {first.start_seconds:.1f} s"], []
    for key, trial in restarts.items():
        if (trial.verdict, trial.is_wrong) == (first.verdict, first.is_wrong):
            times.append(f"{_RESTARTS[key]} {trial.start_seconds:.1f} s")
        else:
            faults.append(f"it starts otherwise from {shortened(trial.row(), 300)}")
            # A program can do without the context model, but not without the caches.
            status = "failed" if key == "cached" or status == "failed" else "warning"
    return status, [", ".join(times), *faults]


def measure(
    settings: Settings, feed: Mapping[str, Any], prefix: Path, say: Callable[[str], None]
) -> tuple[Check, dict[str, Any]]:
    """Returns the check, and all that was measured for `--json`."""
    model, options = settings.model, settings.options()
    every = [TENSORRT, CUDA, CPU]
    with tempfile.TemporaryDirectory() as folder:
        bench = _Bench(model, prefix, Path(folder), list(feed), say)
        np.savez(bench.folder / "inputs.npz", *feed.values())
        cpu = bench.run("CPU", [CPU], {})
        if cpu.milliseconds is None:
            detail = (
                "remedy: give inputs that suit the model with --inputs FILE.npz\n"
                f"it does not run on the CPU either: {shortened(cpu.error or '', 400)}"
            )
            return Check(NAME, "failed", printable(detail)), {"trials": [asdict(cpu)]}
        first = bench.run(f"TensorRT fp{16 if is_on(options.get(FP16)) else 32}", every, options)
        restarts = bench.restarts(first, every)
        trials = [first]
        if FP16 not in options and settings.ignores_precision:
            trials.append(Trial("TensorRT fp16", skipped=f"this release ignores {FP16}"))
        elif FP16 not in options:
            trials.append(bench.run("TensorRT fp16", every, settings.options(**{FP16: "True"})))
        trials += [bench.run("CUDA", [CUDA, CPU], {}), cpu]

    status, lines = _conclusion(settings.found, trials)
    if restarts:
        later, said = _starts(first, restarts)
        status = max(status, later, key=("passed", "warning", "failed").index)
        lines += said
    elif first.error and settings.profiles:
        lines.append(
            "if the profiles are too wide for the model or the GPU, narrow them with --shape"
        )
    shapes = {name: list(array.shape) for name, array in feed.items()}
    given = listing((f"{shortened(name)} {shape}" for name, shape in shapes.items()), most=3)
    lines += [f"{'':<15}median ms  from the CPU what ran", *(trial.row() for trial in trials)]
    lines.append(f"inputs: {given}")
    return Check(NAME, status, printable("\n".join(lines))), {
        "verdict": None if first.skipped else first.verdict,
        "engines": first.engines,
        "outside": dict(first.outside),
        "inputs": shapes,
        "start_seconds": {k: t.start_seconds for k, t in {"first": first, **restarts}.items()},
        "trials": [asdict(trial) for trial in trials],
    }
