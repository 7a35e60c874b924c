"""Small projects, and a comparison of their plans with what stock rattler-build makes of them."""

import re
import tempfile
from collections import Counter
from pathlib import Path

from support import Sandbox

from feedstock_gen.feedstock.job import Plan, Selection
from feedstock_gen.feedstock.planning import plan_recipe
from feedstock_gen.generate.write.recipe import recipe_files

MATRIX = {
    "platforms": "[linux-64]",
    "cuda": "[none, '13.0']",
    "python": "['3.11', '3.12']",
}


def small_project(root, template, feedstock="axes: [cuda]", **matrix):
    """Writes a project with one recipe, `tiny`. Keyword arguments are keys of variants/."""
    sandbox = Sandbox(root)
    lines = (f"{key}: {value}\n" for key, value in (MATRIX | matrix).items())
    sandbox.write("variants/matrix.yaml", "".join(lines))
    releases = "" if "releases:" in feedstock else "releases: {'1.0': {}}\n"
    sandbox.write("recipes/tiny/feedstock.yaml", f"{releases}{feedstock}\n")
    sandbox.write("recipes/tiny/recipe.in.yaml", template)
    return sandbox


def plan_of(sandbox, **choices):
    project = sandbox.load()
    return plan_recipe(project, project.recipe("tiny"), Selection(**choices))


def packages_of(plan):
    return sorted(f"{output.name} {output.build}" for job in plan.jobs for output in job.outputs)


def stock_render(rattler_build, sandbox, plan, platform):
    """Generates the recipe for a plan, and gives what the rattler-build program renders of it."""
    project = sandbox.load()
    files = recipe_files(project, project.recipe("tiny"), plan)
    with tempfile.TemporaryDirectory() as folder:
        for name in ("recipe.yaml", "conda_build_config.yaml"):
            Path(folder, name).write_text(files[name])
        return [raw["recipe"] for raw in rattler_build.render(Path(folder), platform)]


def assert_stock_agrees(rattler_build, sandbox, plan=None):
    """Checks the recipe of the whole plan, and those that its first and last job are built from."""
    plan = plan or plan_of(sandbox)
    assert plan.all_jobs
    for each in (plan, *(Plan((job,), ()) for job in (plan.jobs[:1] + plan.jobs[1:][-1:]))):
        for platform in {job.platform for job in each.all_jobs}:
            made = Counter(
                (
                    *recipe["package"].values(),
                    re.sub("h[0-9a-f]{7}", "h*", recipe["build"]["string"]),
                )
                for recipe in stock_render(rattler_build, sandbox, each, platform)
            )
            jobs = [job for job in each.all_jobs if job.platform == platform]
            assert made == Counter((o.name, o.version, o.build) for j in jobs for o in j.outputs)
    return plan
