"""A project of tiny recipes with no remote channel, built in this process to save start-ups."""

import json
import subprocess
import tempfile
from pathlib import Path

from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from support import Sandbox, unpack
from typer.testing import CliRunner

from feedstock_gen.cli import app
from feedstock_gen.model.errors import FeedstockError

MATRIX = """format: 1
platforms: [linux-64, linux-aarch64]
cuda: [none]
python: ["3.12"]
channels: [./base]
"""
FOLDER_SOURCE = "{sources: {s: {file: s.tar.gz, sha256: '%s'}}}" % ("a" * 64)


class Workbench(Sandbox):
    @classmethod
    def create(cls, root):
        bench = cls(root)
        bench.write("variants/matrix.yaml", MATRIX)
        for subdir in ("noarch", "linux-64", "linux-aarch64"):
            bench.write(f"base/{subdir}/repodata.json", json.dumps({"info": {"subdir": subdir}}))
        return bench

    def recipe(self, name, script=None, body="", *, release="{}", head=None):
        """What `script` leaves in $RESULT is the package's share/NAME."""
        self.write(
            f"recipes/{name}/recipe.in.yaml", f"{head or f'package: {{name: {name}}}'}\n{body}\n"
        )
        self.write(
            f"recipes/{name}/feedstock.yaml",
            f"origin: repackaged\nreleases: {{'1.0': {release}}}\n",
        )
        if script:
            start = f'mkdir -p "$PREFIX/share"\nRESULT="$PREFIX/share/{name}"\n'
            self.write(f"recipes/{name}/build.sh", f"{start}{script}\n")

    def call(self, *arguments, code=0, env=None):
        """Runs a command and asserts its exit code. `.said` is all that it printed or raised."""
        result = CliRunner().invoke(app, ["-C", str(self.root), *map(str, arguments)], env=env)
        result.said, exit_code = result.output, result.exit_code
        if isinstance(error := result.exception, FeedstockError):
            result.said, exit_code = f"{result.output}{error}", error.exit_code
        elif isinstance(error, Exception):
            raise error
        assert exit_code == code, result.said
        return result

    def build(self, name, *options, env=None):
        """Gives the job's JSON, with what went to standard error under `said`."""
        result = self.call("build", name, "--variant=cpu", "--json", *options, env=env)
        return json.loads(result.stdout)["jobs"][-1] | {"said": result.stderr}

    def refusal(self, name, *options, code=1, env=None):
        return self.call("build", name, "--variant=cpu", *options, code=code, env=env).said

    def packages(self, pattern="*"):
        return sorted(self.root.glob(f"output/*/{pattern}.conda"))

    def unpacked(self, name):
        (package,) = self.packages(f"{name}-1*")
        return unpack(package, tempfile.mkdtemp(dir=self.root.parent))

    def result(self, name):
        return (self.unpacked(name) / "share" / name).read_text().strip()


def sbom_of(package):
    """Reads a package's SBOM, and asserts that it is valid."""
    text = Path(package).with_suffix(".cdx.json").read_text()
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(text) is None
    return json.loads(text)


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True).strip()


def commit_all(folder):
    if not Path(folder, ".git").exists():
        git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message=change")
    return git(folder, "rev-parse", "HEAD")


def with_outputs(bench, content, *names):
    """The recipe `a`, whose outputs each have `content` in share/NAME."""
    outputs = "".join(
        f"  - package: {{name: {name}}}\n"
        f"    build: {{script: ['mkdir -p $PREFIX/share; echo {content} >$PREFIX/share/{name}']}}\n"
        for name in names
    )
    bench.recipe("a", head="recipe: {name: a}", body=f"outputs:\n{outputs}")
