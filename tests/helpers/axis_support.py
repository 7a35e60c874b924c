"""A feedstock to change, and stock rattler-build's view of it."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from support import Sandbox
from typer.testing import CliRunner

from feedstock_gen.cli import app

HERE = Path(__file__).parents[1] / "axis"
PINNING = HERE / "pinning/conda_build_config.yaml"
RECIPE = "recipe/recipe.yaml"
CONFIG = "recipe/conda_build_config.yaml"


class Feedstock(Sandbox):
    @classmethod
    def create(cls, root, name="feedstock"):
        return cls(Path(shutil.copytree(HERE / name, root)))

    def set_recipe(self, recipe, cudas=("None", "13.0")):
        """Replaces the recipe, and gives it a linux-64 job for each of these CUDA versions."""
        self.write(RECIPE, recipe)
        keys = "target_platform: [linux-64]\ncuda_compiler: [cuda-nvcc]\ncxx_compiler: [gxx]\n"
        keys += 'python: ["3.12.* *_cpython"]\n'
        for number, cuda in enumerate(cudas):
            self.write(f".ci_support/{number}.yaml", f'{keys}cuda_compiler_version: ["{cuda}"]\n')

    def new_builds(self, program, axis="tensorrt"):
        """Gives, by name, stock rattler-build's render of the last job's builds with the axis."""
        job = max(self.root.glob(".ci_support/*.yaml"))
        recipes = self.stock_render(program, "linux-64", self.root / CONFIG, job)
        return {r["package"]["name"]: r for r in recipes if f"_{axis}_" in r["build"]["string"]}

    def stock_build(self, program):
        """Builds for CUDA 13.0 in one call, without the requirements on NVIDIA's packages."""
        recipe = re.sub(r"\$\{\{ compiler\('cuda'\) }}|libnv[a-z-]+devel", "tzdata", self.read())
        self.write(RECIPE, recipe)
        self.write("cuda.yaml", 'cuda_compiler_version: ["13.0"]\n')
        command = [program.path, "build", "--recipe", "recipe", "-m", CONFIG, "-m", "cuda.yaml"]
        command += ["--output-dir", self.root.parent / "output"]
        return subprocess.run(command, cwd=self.root, capture_output=True, text=True)

    def add_axis(self, *arguments):
        """Runs the command in this process, and gives what it printed."""
        result = CliRunner().invoke(
            app,
            ["-C", str(self.root), "add-axis", *arguments],
            env={"FEEDSTOCK_GEN_PINNING": str(PINNING)},
            catch_exceptions=False,
        )
        assert result.exit_code == 0, result.output
        return result.output

    def read(self, path=RECIPE):
        return (self.root / path).read_text()

    def stock_render(self, program, platform, *configs):
        """Gives the rendered recipe of each package, from the rattler-build program."""
        configs = configs or (PINNING, self.root / "recipe/conda_build_config.yaml")
        command = [program.path, "build", "--render-only", "--recipe", self.root / "recipe"]
        command += ["--target-platform", platform, "--output-dir", self.root.parent / "output"]
        command += [word for config in configs for word in ("-m", config)]
        result = subprocess.run(command, capture_output=True, text=True, env=os.environ)
        assert result.returncode == 0, result.stderr
        return [each["recipe"] for each in json.loads(result.stdout or "[]")]
