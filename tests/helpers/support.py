"""Helpers that several test modules share."""

import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from feedstock_gen.generate.load.loader import load_project
from feedstock_gen.tools.cache import Cache
from feedstock_gen.verify.archive import read_archive
from feedstock_gen.verify.claims import claims_of
from feedstock_gen.verify.registry import content_checks

REPOSITORY = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-m", "feedstock_gen"]


@dataclass
class StockRattlerBuild:
    """The program, as the tests' oracle."""

    path: Path

    def render(self, recipe, platform, config=None):
        command = [self.path, "build", "--render-only", "--recipe", recipe]
        command += ["--target-platform", platform, *(["-m", config] if config else [])]
        result = subprocess.run(command, cwd=recipe, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout or "[]")


@dataclass
class Sandbox:
    root: Path

    @classmethod
    def create(cls, root):
        for folder in (
            "variants",
            "recipes",
            ".ci_support",
            ".github",
            "schemas",
            ".feedstock-gen",
        ):
            if (REPOSITORY / folder).exists():
                shutil.copytree(REPOSITORY / folder, root / folder)
        return cls(root)

    def load(self):
        return load_project(self.root)

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def edit(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text, f"{path} has no {old!r}"
        self.write(path, text.replace(old, new, 1))

    def run(self, *arguments, code=0, env=None):
        """Runs feedstock-gen in the project, and asserts its exit code."""
        result = subprocess.run(
            [*COMMAND, *map(str, arguments)],
            cwd=self.root,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
        )
        assert "Traceback (most recent call last):\n  File" not in result.stderr, result.stderr
        assert result.returncode == code, f"{result.stdout}\n{result.stderr}"
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def add_tiny_recipe(self, script="echo built", tests="", feedstock="", name="tiny"):
        """A recipe with no requirements, which builds in a second or two."""
        releases = "" if "releases:" in feedstock else "releases: {'1.0': {}}\n"
        self.write(f"recipes/{name}/feedstock.yaml", f"origin: repackaged\n{releases}{feedstock}")
        self.write(
            f"recipes/{name}/recipe.in.yaml",
            f"package:\n  name: {name}\nbuild:\n  script: build.sh\n{tests}",
        )
        self.set_tiny_script(script, name)

    def set_tiny_script(self, script, name="tiny"):
        """What the script leaves in $RESULT is the package's share/NAME.txt."""
        start = f'mkdir -p "$PREFIX/share"\nRESULT="$PREFIX/share/{name}.txt"\ntouch "$RESULT"\n'
        self.write(f"recipes/{name}/build.sh", f"{start}{script}\n")

    def start(self, *arguments, env=None):
        return subprocess.Popen(
            [*COMMAND, *map(str, arguments)],
            cwd=self.root,
            env=os.environ | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def snapshot(self):
        files = (path for path in self.root.rglob("*") if path.is_file())
        return {str(path.relative_to(self.root)): path.read_bytes() for path in files}


def install(prefix, channels, *specs, cuda=None):
    """A new environment, as a user with a driver for `cuda` (or with none) would get it."""
    from feedstock_gen.channels import solver
    from feedstock_gen.tools import machine

    addresses = [*(Path(channel).as_uri() for channel in channels), "conda-forge"]
    virtual = solver.virtual_packages(cuda=cuda)
    solver.install(solver.Solver(addresses).solve(specs, machine.host_platform(), virtual), prefix)
    return prefix


def archive_checks(project, path):
    """The checks of a package's files, as `publish` runs them."""
    package = read_archive(path, Cache.at().work)
    return content_checks(package, claims_of(project, package))


def unpack(package, folder):
    from rattler.package_streaming import extract

    extract(Path(package), Path(folder))
    return Path(folder)


def result_of(job, folder, name="tiny"):
    """What a tiny recipe's script wrote, from the package that `build --json` names."""
    shutil.rmtree(folder, ignore_errors=True)
    return (unpack(job["packages"][0]["file"], folder) / f"share/{name}.txt").read_text().strip()


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, "what the test waits for never came"
        time.sleep(0.05)
