"""Prints the figures of compile_cost.py, as far as its finished runs give them."""

import re
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from measured_builds import Builds, Run
from rattler.package_streaming import extract

NOT_THE_MODULE = "^(?!.*pybind11_state).*"
CUDA_JOBS, TOOLKITS, PYTHONS = 3, 2, 5  # linux-64's matrix, beside its one `cpu` job


def seconds(run: Run, pattern: str = "") -> float:
    return sum(cost for name, cost in run.objects if re.search(pattern, name))


def package_files(channel: Path) -> dict[tuple[str, Path], bytes]:
    files = {}
    for package in channel.glob("linux-64/*.conda"):
        with tempfile.TemporaryDirectory() as folder:
            extract(package, Path(folder))
            paths = {path.relative_to(folder): path for path in Path(folder).rglob("*")}
            files |= {
                (package.name, name): path.read_bytes()
                for name, path in paths.items()
                if path.is_file() and name.parts[0] != "info"
            }
    return files


class Figures:
    """Each public method gives one line, and raises KeyError if a run that it needs is missing."""

    def __init__(self, builds: Builds) -> None:
        self.work, self.runs = builds.work, builds.finished()

    def _sample(self, name: str) -> list[list[str]]:
        self.runs[name]
        lines = (self.work / "runs" / f"{name}.sample").read_text().splitlines()
        return [line.split() for line in lines]

    def _replay(self) -> float:
        """The C++ output, with every object from the cache."""
        return self.runs["repackaged"].cpu

    def _python(self) -> float:
        """A Python whose module the cache lacks, less the C++ output that is built with it."""
        return self.runs["further"].cpu - self._replay()

    def _cold(self) -> float:
        """The C++ output, from an empty cache."""
        return self.runs["cold"].cpu - 2 * self._python()

    def _whole(self) -> float:
        return self._cold() + self._python()

    def _untuned_core(self) -> float:
        """The sample stands for the core's objects; all other work costs the same either way."""
        cold, sample = self.runs["cold"], dict(self.runs["untuned"].objects)
        slowdown = sum(sample.values()) / sum(dict(cold.objects)[name] for name in sample)
        objects = slowdown * seconds(cold, rf"{NOT_THE_MODULE}\.o$")
        return self._cold() - seconds(cold, NOT_THE_MODULE) + objects

    def _provider(self, variant: str) -> float:
        """The sample's mean for each language, times the provider's objects in that language."""
        run = f"kernels-{variant}"
        counts = Counter(Path(name).stem.rpartition(".")[2] for _, name in self._sample(run))
        costs = [(n, cost) for n, cost in self.runs[run].objects if "providers_cuda" in n]
        return sum(
            count * fmean(cost for name, cost in costs if name.endswith(f".{language}.o"))
            for language, count in counts.items()
        )

    def cold(self) -> str:
        run = self.runs["cold"]
        twice = len(run.objects) - len({name for name, _ in run.objects})
        return (
            f"{run.cpu:.0f} s with two Pythons, of which {seconds(run):.0f} s compile; "
            f"{len(run.objects)} objects, {twice} of them a second time"
        )

    def room(self) -> str:
        peaks = {name: self.runs[name] for name in ("cold", "slim", "kernels-cuda129")}
        return "; ".join(
            f"{name}: {run.disk_gb:.1f} GB of disk, {run.compiler_gb:.1f} GB in one process"
            for name, run in peaks.items()
        )

    def cached_against_uncached(self) -> str:
        return str(Counter(kind for kind, _ in self._sample("equal") if kind != "exists"))

    def cold_against_untuned(self) -> str:
        return f"{self._cold() / self._untuned_core():.0%}"

    def unchanged(self) -> str:
        return f"{self.runs['unchanged'].cpu:.1f} s"

    def repackaged(self) -> str:
        return f"{self._replay():.0f} s, {self._replay() / self._cold():.1%}"

    def each_further_python(self) -> str:
        module = seconds(self.runs["further"], "pybind11_state")
        return (
            f"{self._python():.0f} s ({module:.0f} s module), {self._python() / self._whole():.1%}"
        )

    def slim_beyond_its_providers(self) -> str:
        run = self.runs["slim"]
        rest = run.cpu - seconds(run, "providers_(cuda|tensorrt)")
        return f"{rest:.0f} of {run.cpu:.0f} s, {rest / self._whole():.1%}"

    def kernels_of_the_tensorrt_variant(self) -> str:
        first, second = (self.runs[f"kernels-{name}"] for name in ("cuda129", "cuda129_tensorrt"))
        count = sum(name.endswith(".cu.o") for name, _ in first.objects)
        cold, warm = (seconds(run, r"providers_cuda.*\.cu\.o") for run in (first, second))
        return f"{warm:.0f} of {cold:.0f} s for {count} kernels, {warm / cold:.1%}"

    def shards(self) -> str:
        shards = [self.runs[f"shard-{number}"].cpu for number in range(1, 5)]
        final, whole = self.runs["sharded"].cpu, self.runs["cold"].cpu
        ours, theirs = package_files(self.work / "sharded"), package_files(self.work / "cold")
        return (
            f"{', '.join(f'{cost:.0f}' for cost in shards)} and {final:.0f} s; "
            f"all {(sum(shards) + final) / whole:.0%}, "
            f"longest {(max(shards) + final) / whole:.0%}; "
            f"{len(ours)} files, {'equal' if ours == theirs else 'DIFFERENT'}"
        )

    def matrix(self) -> str:
        """conda-forge's method has a staging output for each CUDA, and no cache or tuning."""
        provider, cached = self._provider("cuda129"), self._provider("cuda129_tensorrt")
        slim = self.runs["slim"]
        tensorrt = seconds(slim, "providers_tensorrt")
        theirs = [
            (1 + TOOLKITS, self._untuned_core()),
            ((1 + TOOLKITS) * PYTHONS, self._python()),
            (TOOLKITS, provider),
            (1, tensorrt),
        ]
        ours = [
            (1, self._cold()),
            (CUDA_JOBS, slim.cpu - seconds(slim, "providers_(cuda|tensorrt)")),
            ((1 + CUDA_JOBS) * PYTHONS, self._python()),
            (TOOLKITS, provider),
            (CUDA_JOBS - TOOLKITS, cached),
            (1, tensorrt),
        ]
        sums = [sum(times * cost for times, cost in parts) for parts in (ours, theirs)]
        terms = [" + ".join(f"{n} x {cost:.0f}" for n, cost in parts) for parts in (ours, theirs)]
        return f"{terms[0]} = {sums[0]:.0f}; {terms[1]} = {sums[1]:.0f}; {sums[0] / sums[1]:.1%}"


def print_figures(builds: Builds) -> None:
    figures = Figures(builds)
    for name in (name for name in vars(Figures) if not name.startswith("_")):
        value = "not measured"
        with suppress(KeyError):
            value = getattr(figures, name)()
        print(f"{name.replace('_', ' '):<36}{value}")
