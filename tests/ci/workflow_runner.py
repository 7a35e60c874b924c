"""A stand-in for GitHub Actions: runs a workflow's `run:` blocks for real, on this machine.

It knows only what our workflow uses. The marketplace's actions are stand-ins that copy files.
"""

import json
import os
import re
import shutil
import subprocess
from fnmatch import fnmatch
from pathlib import Path

from ruamel.yaml import YAML

_TOKEN = re.compile(r"'[^']*'|[A-Za-z_][\w-]*(?:\.[\w*-]+)*\(?|\)(?:\.\w+)?|&&|\|\||[!=]=|!")


def _look_up(value, path):
    for index, key in enumerate(path):
        if key == "*":
            return [_look_up(item, path[index + 1 :]) for item in value.values()]
        value = (value or {}).get(key)
    return value


def evaluate(expression, context, failed=False):
    def as_python(match):
        token = match[0]
        if token.startswith(")."):
            return f")[{token[2:]!r}]"
        if token.startswith("'") or token.endswith("(") or token in (")", "==", "!="):
            return token
        return {"&&": " and ", "||": " or ", "!": " not "}.get(token) or f"get({token!r})"

    names = {
        "get": lambda path: _look_up(context, path.split(".")),
        "fromJSON": json.loads,
        "contains": lambda items, item: item in items,
        "always": lambda: True,
        "cancelled": lambda: False,
        "failure": lambda: failed,
    }
    try:
        return eval(f"({_TOKEN.sub(as_python, expression)})", names)
    except IndexError:  # GitHub gives null
        return None


def _expand(value, context):
    def text(match):
        result = evaluate(match[1], context)
        return result if isinstance(result, str) else "" if result is None else json.dumps(result)

    return re.sub(r"\$\{\{(.*?)\}\}", text, str(value))


def _holds(node, context, failed):
    condition = node.get("if", "")
    if not re.search(r"\b(always|cancelled|failure)\(", condition) and failed:
        return False
    return not condition or bool(evaluate(condition, context, failed))


class WorkflowRun:
    """Each job has a folder of its own. An artifact whose name fits `lose` never arrives."""

    def __init__(
        self, repository, folder, python_bin, github, *, secrets=None, variables=None, lose=""
    ):
        self.repository, self.folder, self.python_bin = repository, folder, python_bin
        files = (repository / f".github/workflows/{n}.yml" for n in ("packages", "feedstock-gen"))
        file = next(each for each in files if each.exists())
        self.workflow = YAML(typ="safe").load(file)
        self.context = {"github": github, "secrets": secrets, "vars": variables}
        self.artifacts, self.caches, self.lose = folder / "artifacts", folder / "caches", lose
        self.results, self.log = {}, ""

    def summary_of(self, job):
        return (self.folder / f"{job}-0/temp/summary").read_text()

    def report(self, name):
        """Gives a job's entry in the answer of `build --json`."""
        file = self.artifacts / f"report-{name}/{name}.build.json"
        return json.loads(file.read_text())["jobs"][0]

    def _use(self, action, options, work):
        """Tells whether the action passed."""
        path = work / options.get("path", "")
        match action:
            case "actions/checkout":
                subprocess.run(["git", "clone", "--quiet", self.repository, work], check=True)
            case "actions/setup-python":
                pass  # `python_bin` is on every step's PATH
            case "actions/cache/restore":
                for start in [options["key"], *options["restore-keys"].split()]:
                    if saved := sorted(self.caches.glob(f"{start}*")):
                        shutil.copytree(saved[-1], path)
                        break
            case "actions/cache/save":
                if path.exists():
                    shutil.copytree(path, self.caches / options["key"])
            case "actions/upload-artifact":
                # An artifact's root is the part of the path before its first wildcard.
                root, star, pattern = str(path).partition("*")
                found = Path(root).glob(star + pattern if star else "**/*")
                files = [file for file in found if file.is_file()]
                if not files and options["if-no-files-found"] == "error":
                    return False
                for file in () if fnmatch(options["name"], self.lose) else files:
                    copy = self.artifacts / options["name"] / file.relative_to(root)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, copy)
            case "actions/download-artifact":
                patterns = (options.get("name") or options["pattern"]).strip("{}").split(",")
                found = [each for pattern in patterns for each in self.artifacts.glob(pattern)]
                merged = len(found) == 1 or options.get("merge-multiple") == "True"
                for each in found:
                    shutil.copytree(each, path if merged else path / each.name, dirs_exist_ok=True)
                return bool(found) or "pattern" in options
            case _:
                raise AssertionError(f"no stand-in for {action}")
        return True

    def _run_script(self, step, context, work, temp):
        """Gives the step's outputs, or None if it failed."""
        outputs = temp / "outputs"
        outputs.write_text("")
        settings = self.workflow["env"] | step.get("env", {})
        env = {k: v for k, v in os.environ.items() if not k.startswith(("GITHUB_", "PYTHON"))}
        env |= {name: _expand(value, context) for name, value in settings.items()}
        env |= {"RUNNER_TEMP": str(temp), "GITHUB_OUTPUT": str(outputs), "CI": "true"}
        env |= {"GITHUB_STEP_SUMMARY": str(temp / "summary")}
        env |= {"PATH": f"{self.python_bin}:{os.defpath}", "AWS_EC2_METADATA_DISABLED": "true"}
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        result = subprocess.run(command, cwd=work, env=env, capture_output=True, text=True)
        self.log += f"--- {step['name']}\n{result.stdout}{result.stderr}"
        lines = outputs.read_text().splitlines()
        return None if result.returncode else dict(line.split("=", 1) for line in lines)

    def _run_job(self, job, context, place):
        work, temp, failed = place / "work", place / "temp", False
        temp.mkdir(parents=True)
        # As on a user's own machine, so that no step frees this one's disk.
        runner = {"temp": str(temp), "environment": "self-hosted"}
        context = context | {"runner": runner, "steps": {}}
        for step in job["steps"]:
            context["job"] = {"status": "failure" if failed else "success"}
            if not _holds(step, context, failed):
                continue
            if "uses" in step:
                options = {
                    key: _expand(value, context) for key, value in step.get("with", {}).items()
                }
                passed = self._use(step["uses"].partition("@")[0], options, work)
            else:
                outputs = self._run_script(step, context, work, temp)
                context["steps"][step.get("id")] = {"outputs": outputs}
                passed = outputs is not None
            failed |= not (passed or step.get("continue-on-error"))
        outputs = {key: _expand(value, context) for key, value in job.get("outputs", {}).items()}
        return failed and not job.get("continue-on-error"), outputs

    def run(self):
        """Gives each job's result. The workflow lists a job after those that it needs."""
        for name, job in self.workflow["jobs"].items():
            needs = {other: self.results[other] for other in job.get("needs", [])}
            context = self.context | {"needs": needs}
            if not _holds(job, context, any(n["result"] != "success" for n in needs.values())):
                self.results[name] = {"result": "skipped"}
                continue
            entries = [None]
            if "strategy" in job:
                entries = json.loads(_expand(job["strategy"]["matrix"], context))["include"]
            ends = [
                self._run_job(job, context | {"matrix": entry}, self.folder / f"{name}-{number}")
                for number, entry in enumerate(entries)
            ]
            result = "failure" if any(failed for failed, _ in ends) else "success"
            self.results[name] = {"result": result, "outputs": ends[-1][1]}
        return {name: each["result"] for name, each in self.results.items()}
