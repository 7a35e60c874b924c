"""Writes recipe.yaml: the person's recipe.in.yaml, plus the parts that the generator owns."""

import copy
import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString as Quoted

from feedstock_gen.feedstock import toolchain
from feedstock_gen.feedstock.gpu_range import gpu_range
from feedstock_gen.feedstock.job import Job, Plan
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.feedstock.rendering import CONFIG_FILE, RECIPE_FILE
from feedstock_gen.generate import recipe_document
from feedstock_gen.generate.plan.outputs import context_of
from feedstock_gen.generate.plan.variant_keys import fixed_row
from feedstock_gen.generate.recipe_context import jinja
from feedstock_gen.generate.write import conditions
from feedstock_gen.generate.write.script import add_environment, add_toolchain
from feedstock_gen.generate.write.siblings import Siblings
from feedstock_gen.generate.write.text import header
from feedstock_gen.generate.write.variant_config import variant_config
from feedstock_gen.model.machines import CUDA_ARCH
from feedstock_gen.model.naming import is_free_threaded
from feedstock_gen.model.platforms import FACTS
from feedstock_gen.model.variant_keys import COMPILED_KEY, CUDA_KEY
from feedstock_gen.tools import round_trip
from feedstock_gen.tools.round_trip import prepend, put_first, section


def _add_skips(build: CommentedMap, skips: list[conditions.Skip]) -> None:
    if skips:
        found = prepend(build, "skip", [condition for condition, _ in skips])
        for index, (_, reason) in enumerate(skips):
            if reason:
                found.yaml_add_eol_comment(reason, index, column=0)


class _Renderer:
    def __init__(self, project: Project, recipe: Recipe, plan: Plan) -> None:
        self.project = project
        self.recipe = recipe
        self.plan = plan
        self.jobs = plan.all_jobs
        self.axes = project.variants.axes_of(recipe.feedstock.axes)
        self.pythons = {python for job in self.jobs for python in job.pythons}
        self.systems = {FACTS[job.platform].system for job in self.jobs}
        # These axes have no `library` that the recipe would pin, but --pin has named a release.
        self.pinned = [
            name
            for name, axis in self.axes.items()
            if not axis.library and any(name in job.libraries for job in self.jobs)
        ]
        self.document = recipe_document.load(recipe.template, recipe.template_path)
        # Named without its suffix, the script is build.bat on Windows and build.sh elsewhere.
        has_batch_file = "win" in self.systems and (recipe.folder / "build.bat").is_file()
        self.default_script: Any = CommentedMap(file="build") if has_batch_file else None

    def script_env(self) -> dict[str, Any]:
        """Returns the script's variables. Naming a key there also puts it into the hash."""
        env = {"VARIANT": "variant_name", "CUDA": CUDA_KEY}
        env |= {"GPU_ARCHS": "gpu_archs"} if self.recipe.compiles else {}
        for name, axis in self.axes.items():
            env[name.upper()] = name if axis.values else f'"1" if {name}_enabled else "0"'
        for name, axis in self.axes.items():
            if axis.library or name in self.pinned:
                env[f"{name.upper()}_VERSION"] = f"{name}_version"
        env["ORIGIN"] = "package_origin"
        env |= {"COMPILED_PARTS": COMPILED_KEY} if self.recipe.feedstock.wheel_releases else {}
        if any("source_folders" in fixed_row(self.recipe, job) for job in self.jobs):
            env["SOURCE_FOLDERS"] = "source_folders"
        return {f"FEEDSTOCK_{name}": jinja(value) for name, value in env.items()}

    def add_script(self, node: CommentedMap) -> None:
        build = section(node, "build", "package", "staging", "source")
        if "script" in build or "inherit" not in node:
            build["script"] = build.get("script") or copy.deepcopy(self.default_script)
            add = add_toolchain if self.recipe.compiles else add_environment
            add(build, self.script_env(), self.recipe.folder)
        else:
            section(build, "script")["env"] = self.script_env()

    def run_requirements(self, is_noarch: bool) -> list[Any]:
        cuda_range = f"cuda-version >={jinja(CUDA_KEY)},<{jinja('cuda_major + 1')}"
        driver = ["__cuda"] if self.recipe.feedstock.needs_driver else []
        run: list[Any] = [{"if": "cuda_enabled", "then": [*driver, cuda_range]}]
        if not self.jobs[0].compiles and not is_noarch:
            glibc = f"__glibc >={jinja('c_stdlib_version')}"
            run.append(glibc if self.systems == {"linux"} else {"if": "linux", "then": glibc})
        return run

    @cached_property
    def gpu_constraints(self) -> list[Any]:
        """Says which GPUs each variant has code for."""
        on_gpu = [job for job in self.jobs if job.variant.has_cuda]
        alike: dict[object, list[Job]] = {}
        for job in on_gpu:
            key = (job.platform, job.release, job.variant.cuda, job.gpu_archs)
            alike.setdefault(key, []).append(job)
        by_range: dict[str, list[Job]] = {}
        for jobs in alike.values():
            if served := gpu_range(self.project, jobs[0]):
                by_range.setdefault(served, []).extend(jobs)
        return [
            {"if": " and ".join(filter(None, tests)), "then": f"{CUDA_ARCH} {served}"}
            for served, jobs in by_range.items()
            for tests in [("cuda_enabled", conditions.test_for(jobs, on_gpu))]
        ]

    def add_requirements(self, node: CommentedMap, pins: list[Any] | None = None) -> None:
        """Adds the generated requirements. `pins` is None for a staging output."""
        requirements = section(node, "requirements", "build")
        if pins is not None and "noarch" not in node["build"]:
            pins = [*pins, *copy.deepcopy(self.gpu_constraints)]
        if pins:
            prepend(requirements, "run_constraints", pins)
        if pins is not None:
            prepend(requirements, "run", self.run_requirements("noarch" in node["build"]))
        if self.jobs[0].compiles and "build" in requirements:
            keys = {"cuda": f"cuda-version {jinja(CUDA_KEY)}.*"}
            keys |= {name: f"{name} {jinja(f'{name}_version')}.*" for name in self.pinned}
            host = [{"if": f"{name}_enabled", "then": pin} for name, pin in keys.items()]
            prepend(requirements, "host", host)
        for key in ("run_constraints", "run", "host", "build"):
            if key in requirements:
                requirements.move_to_end(key, last=False)

    def priority(self) -> str:
        """Ranks the variants for the solver: the fewest axes on, and an axis's earlier values."""
        return " + ".join(
            f'({rank} if {name} == "{value}" else 0)' if value else f"(1 if {name}_enabled else 0)"
            for name, axis in self.axes.items()
            for rank, value in enumerate(axis.values or ("", ""))
            if rank
        )

    def build_string(self, per_python: bool) -> str:
        python = jinja("python | version_to_buildstring")
        if any(map(is_free_threaded, self.pythons)):
            python += jinja('"t" if python[-1:] == "t" else ""')
        tag = f"py{python}_" if per_python else ""
        return f"{jinja('variant_name')}_{tag}h{jinja('hash')}_{jinja('build_number')}"

    def add_package(self, node: CommentedMap, pins: list[Any], *, per_python: bool) -> None:
        self.add_script(node)
        self.add_requirements(node, pins)
        build = node["build"]
        if priority := self.priority():
            put_first(section(build, "variant"), {"down_prioritize_variant": jinja(priority)})
        if per_python:
            _add_skips(build, conditions.python_skips(self.plan))
        if "string" not in build:
            put_first(build, {"string": self.build_string(per_python)})
        # In each output, since rattler-build 0.63 drops a shared number where there is staging.
        put_first(build, {"number": jinja("build_number")})

    def makers(self, position: int, *, per_python: bool) -> list[Job]:
        """Gives the jobs that build an output for each Python, or those that build it once."""
        making = (job for job in self.jobs if position in job.positions)
        return [job for job in making if (position in job.per_python) == per_python]

    def completed(self, node: CommentedMap, position: int, pins: list[Any]) -> list[CommentedMap]:
        """Gives what stands for one of the person's package outputs: mostly that output alone."""
        each_python = self.makers(position, per_python=True)
        once = self.makers(position, per_python=False)
        if not once and not self.pythons:
            return []  # no job makes it, and it may name `python`, which the variant config lacks
        if not (once or each_python) and self.recipe.completes_wheel(self.jobs[0].compiled):
            return []  # the plan leaves it out, where the recipe itself would make it
        if not (each_python and once):
            self.add_package(node, pins, per_python=bool(each_python))
            return [node]
        # A build string that names the Python, under whatever condition, makes a build for each.
        twin = round_trip.unshared(node)
        self.add_package(node, pins, per_python=True)
        self.add_package(twin, copy.deepcopy(pins), per_python=False)
        test = conditions.test_for(once, [*once, *each_python])
        _add_skips(node["build"], [(test, "These need no Python.")])
        _add_skips(twin["build"], [(f"not ({test})", "These are built for each Python.")])
        return [node, twin]

    def hand_down(self, packages: Sequence[CommentedMap]) -> None:
        """Moves the script and the build string that the outputs share into each of them."""
        shared = self.document.get("build", {})
        self.default_script = shared.pop("script", None) or self.default_script
        if string := shared.pop("string", None):
            for node in packages:
                section(node, "build", "package", "source").setdefault("string", string)

    def add_outputs(self) -> None:
        document = self.document
        if "outputs" in document:
            self.hand_down(recipe_document.package_outputs(document))
        elif self.makers(0, per_python=True) and self.makers(0, per_python=False):
            recipe_document.as_multi_output(document)
        markers = self.project.variants.markers_of(self.axes)
        siblings = Siblings(recipe_document.package_outputs(document), self.jobs, markers)
        nodes = document.get("outputs", CommentedSeq([document]))
        position = len(siblings.packages)
        for index in reversed(range(len(nodes))):
            if "staging" in nodes[index]:
                self.add_script(nodes[index])
                self.add_requirements(nodes[index])
                continue
            position -= 1
            completed = self.completed(nodes[index], position, siblings.constraints(position))
            if not completed:
                del nodes[index]
            for twin in completed[1:]:
                nodes.insert(index + 1, twin)

    def render(
        self, local_sources: bool, record: Mapping[str, str], context: Mapping[str, str]
    ) -> CommentedMap:
        document, feedstock = self.document, self.recipe.feedstock
        generated = context_of(self.project, self.recipe, self.jobs[0])
        put_first(
            section(document, "context", "schema_version"), {**context, **generated, **context}
        )
        if sources := conditions.source_entries(self.jobs, local_sources):
            if "source" not in document:
                section(document, "source", "context", "package", "recipe")
                document["source"] = None
            prepend(document, "source", sources)
        self.add_outputs()
        build = section(document, "build", "context", "package", "recipe", "source")
        _add_skips(build, conditions.recipe_skips(self.project, self.recipe, self.plan))
        facts = {"recipe": self.recipe.name, "origin": self.jobs[0].origin, **record}
        if not feedstock.needs_driver:
            facts["driver"] = "optional"
        if feedstock.needs_license:
            facts["licensed"] = "true"
        put_first(
            section(document, "extra", *document),
            {f"feedstock_gen_{key}": Quoted(value) for key, value in facts.items()},
        )
        return document


def recipe_text(
    project: Project,
    recipe: Recipe,
    plan: Plan,
    *,
    record: Mapping[str, str] | None = None,
    context: Mapping[str, str] | None = None,
) -> str:
    """Gives the recipe that makes a plan's jobs, and skips everything else.

    With a `record` it is for one build: the sources are local files, and the record goes under
    `extra`. `context` opens the recipe's context, and wins over the keys that would be generated.
    """
    head = header("recipe.in.yaml and feedstock.yaml")
    if not plan.all_jobs:
        name = recipe.outputs[0] if recipe.outputs else recipe.name
        package = json.dumps({"name": name, "version": "0"})
        why = "".join(f"# {x.variant.name} on {x.platform}: {x.reason}\n" for x in plan.exclusions)
        return (
            f"{head}# Every variant is excluded.\n{why}package: {package}\nbuild:\n  skip: true\n"
        )
    document = _Renderer(project, recipe, plan).render(
        record is not None, record or {}, context or {}
    )
    return head + round_trip.dump(document)


def recipe_files(
    project: Project, recipe: Recipe, plan: Plan, record: Mapping[str, str] | None = None
) -> dict[str, str]:
    """Gives the files that are generated in a recipe's folder, by their paths in it."""
    scripts = toolchain.FILES if recipe.compiles else {}
    return {
        RECIPE_FILE: recipe_text(project, recipe, plan, record=record),
        CONFIG_FILE: variant_config(project, recipe, plan.all_jobs),
        **{path: header("its own copy") + script for path, script in scripts.items()},
    }
