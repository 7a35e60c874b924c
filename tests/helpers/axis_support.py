"""A feedstock to change, and stock rattler-build's view of it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from support import Sandbox
from typer.testing import CliRunner

from feedstock_gen.cli import app

HERE = Path(__file__).parents[1] / "axis"
PINNING = HERE / "pinning/conda_build_config.yaml"
RECIPE = "recipe/recipe.yaml"


class Feedstock(Sandbox):
    @classmethod
    def create(cls, root):
        return cls(Path(shutil.copytree(HERE / "feedstock", root)))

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
