"""Builds ONNX Runtime 1.21.0 in the ways that people do, and gives what each costs in CPU time.

    python benchmarks/compile_cost.py --work DIR --source onnxruntime=TARBALL \\
        --source safeint=SafeInt.hpp --tensorrt-channel CHANNEL [STEP...]

Each step but `shards` needs `cold` before it. Finished runs are kept in DIR, so the command goes
on after a break. docs/benchmarks.md has the method.
"""

import argparse
import shlex
import shutil
from pathlib import Path

from compile_figures import print_figures
from measured_builds import Builds, Edit

CPP = ("--variant=cpu", "--python=none")
TWO_PYTHONS = ("--variant=cpu", "--python=3.12,3.13")
ANOTHER_PYTHON = ("--variant=cpu", "--python=3.11")
SHARDS = 4
LIFT_POLICY = ("feedstock.yaml", '  - {markers: tensorrt, cuda: "!=13.0"', "  # ")
# TensorRT 8 brings cuDNN 8. Kernels are shared only where both variants have one cuDNN.
ONE_CUDNN = ("recipe.in.yaml", "else 9 }}", "else 8 }}")
REWORDED = ("recipe.in.yaml", "summary: ONNX Runtime", "summary: The ONNX Runtime")
CORE = r"dir/.*\.(cc|cpp)\.o$"


class Steps:
    def __init__(self, builds: Builds, tensorrt_channel: str) -> None:
        self.builds = builds
        self.tensorrt = ("--tensorrt=8.6.0.12", f"--channel={tensorrt_channel}", "--arch=90")

    def _output(self, name: str) -> str:
        return f"--output-dir={self.builds.work / name}"

    def _sample(
        self,
        name: str,
        *arguments: str,
        pattern: str,
        compare: bool = False,
        edits: tuple[Edit, ...] = (),
    ) -> None:
        report = self.builds.work / "runs" / f"{name}.sample"
        settings = {"pattern": pattern, "compare": int(compare), "report": report}
        lines = [f"sample_{key}={shlex.quote(str(value))}" for key, value in settings.items()]
        lines.append(f"source {shlex.quote(str(Path(__file__).with_name('sample_objects.sh')))}")
        hook = ("build.sh", "cmake --build", "\n".join([*lines, "cmake --build"]))
        arguments = (*arguments, "--python=none", self._output("samples"))
        # A comparison must find the `cpu` build's objects alone.
        cache = "ccache-cpu" if compare else "ccache"
        self.builds.run(name, *arguments, edits=[hook, *edits], cache=cache, ends_with=report)

    def cold(self) -> None:
        self.builds.run("cold", *TWO_PYTHONS, self._output("cold"))
        if not (self.builds.work / "ccache-cpu").exists():
            shutil.copytree(self.builds.work / "ccache", self.builds.work / "ccache-cpu")

    def equal(self) -> None:
        """Objects that the TensorRT variant takes from `cpu`'s cache, against uncached ones."""
        variant = ("--variant=cuda129_tensorrt_slim", *self.tensorrt)
        self._sample("equal", *variant, pattern=CORE, compare=True, edits=(LIFT_POLICY,))

    def slim(self) -> None:
        variant = ("--variant=cuda129_tensorrt_slim", *self.tensorrt, "--python=none")
        self.builds.run("slim", *variant, self._output("slim"), edits=[LIFT_POLICY])

    def kernels(self) -> None:
        for variant, options in {
            "cuda129": ("--arch=90",),
            "cuda129_tensorrt": self.tensorrt,
        }.items():
            self._sample(
                f"kernels-{variant}",
                f"--variant={variant}",
                *options,
                pattern=r"providers_cuda.*\.(cu|cc)\.o$",
                edits=(LIFT_POLICY, ONE_CUDNN),
            )

    def shards(self) -> None:
        """Each shard has a cache of its own, as on a runner, and the last build has their union."""
        for number in range(1, SHARDS + 1):
            name = f"shard-{number}"
            shard = f"--shard={number}/{SHARDS}"
            self.builds.run(
                name, *TWO_PYTHONS, shard, self._output("sharded"), cache=f"ccache-{name}"
            )
            merged = self.builds.work / "ccache-merged"
            shutil.copytree(self.builds.work / f"ccache-{name}", merged, dirs_exist_ok=True)
        self.builds.run("sharded", *TWO_PYTHONS, self._output("sharded"), cache="ccache-merged")

    def again(self) -> None:
        self.builds.run("unchanged", *TWO_PYTHONS, self._output("cold"))
        self.builds.run("repackaged", *CPP, self._output("again"), edits=[REWORDED])
        self.builds.run("further", *ANOTHER_PYTHON, self._output("further"))

    def untuned(self) -> None:
        self._sample("untuned", "--variant=cpu", "--no-tuning", pattern=CORE)


STEPS = ("cold", "equal", "slim", "kernels", "shards", "again", "untuned")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"of {', '.join(STEPS)}")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--source", action="append", default=[], metavar="NAME=PATH")
    parser.add_argument(
        "--tensorrt-channel", help="has TensorRT 8.6.0's packages, for the GPU steps"
    )
    options = parser.parse_args()
    if unknown := set(options.steps) - set(STEPS):
        parser.error(f"there is no step {', '.join(sorted(unknown))}")
    arguments = ["--release=1.21.0", *(f"--source={source}" for source in options.source)]
    builds = Builds(options.work, "onnxruntime", arguments)
    for step in options.steps or STEPS:
        getattr(Steps(builds, options.tensorrt_channel), step)()
    print_figures(builds)


if __name__ == "__main__":
    main()
