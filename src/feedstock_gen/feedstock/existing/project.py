"""An existing feedstock as a maker of jobs, beside the bundled recipes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from feedstock_gen.channels.rattler_config import is_redirected
from feedstock_gen.feedstock.existing.configs import ci_stacks, pinning_file, pinning_stacks
from feedstock_gen.feedstock.existing.folder import FeedstockFolder
from feedstock_gen.feedstock.existing.planning import DRIVER, FeedstockPlanner
from feedstock_gen.feedstock.job import Job, Plan, Selection
from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.feedstock.rendering import CONFIG_FILE, RECIPE_FILE
from feedstock_gen.model.errors import InputError, ProjectError
from feedstock_gen.model.feedstock import Feedstock
from feedstock_gen.model.fields import channel_name
from feedstock_gen.model.naming import Variant
from feedstock_gen.model.platforms import PLATFORMS
from feedstock_gen.tools import yaml_reader
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.validation import validate


@dataclass(frozen=True)
class ExistingRecipe(Recipe):
    planner: FeedstockPlanner
    is_fixed = True

    def plan(self, project: Project, selection: Selection) -> Plan:
        return self.planner.plan(selection)

    def variants(self, project: Project) -> tuple[Variant, ...]:
        return tuple(dict.fromkeys(variant for variant, _ in self.planner.named))

    def files(self, project: Project, job: Job) -> dict[str, str]:
        return {RECIPE_FILE: self.template, CONFIG_FILE: self.planner.variant_config(job)}


def _channels(planner: FeedstockPlanner) -> tuple[str, ...]:
    listed = (each.channel_sources or "conda-forge" for _, each in planner.named)
    try:
        names = [channel_name(name.strip()) for text in listed for name in text.split(",")]
    except ValueError as error:
        raise InputError(f"channel_sources in the feedstock's variant config: {error}") from None
    return tuple(dict.fromkeys(names))


def _settings(feedstock: FeedstockFolder) -> Feedstock:
    """Reads recipe/feedstock.yaml, which a feedstock needs only for costs, promises or waivers."""
    file = feedstock.recipe_folder / "feedstock.yaml"
    if not file.is_file():
        return Feedstock()
    document = yaml_reader.read(file, feedstock.root)
    problems = [
        document.problem((key,), f"{key!r}: here this file takes only `costs` and `promises`")
        for key in document.data
        if key not in ("format", "costs", "promises")
    ]
    if problems := [*document.problems, *problems]:
        raise ProjectError(problems)
    return validate(Feedstock, document.data, document.problem)


def _recipe(feedstock: FeedstockFolder, planner: FeedstockPlanner, prebuilt: str | None) -> Recipe:
    jobs = planner.plan(Selection()).jobs
    outputs = [output for job in jobs for output in job.outputs]
    # Whether a CUDA build requires a driver is its maintainer's choice, of which the plan warns.
    on_gpu = (output for job in jobs if job.variant.has_cuda for output in job.outputs)
    needs_driver = all(DRIVER in output.requirements for output in on_gpu)
    settings = {"needs_driver": needs_driver, "prebuilt": prebuilt}
    return ExistingRecipe(
        name=planner.recipe,
        folder=feedstock.recipe_folder,
        feedstock=_settings(feedstock).model_copy(update=settings),
        template=feedstock.recipe_text,
        outputs=tuple(dict.fromkeys(output.name for output in outputs)),
        template_path="recipe/recipe.yaml",
        settings_path="recipe/feedstock.yaml",
        planner=planner,
    )


def open_feedstock(
    feedstock: FeedstockFolder,
    bundled: Project,
    cache: Cache,
    say: Callable[[str], None],
    *,
    more_channels: bool,
) -> Project:
    """Gives a project whose default recipe, and only one in the matrix, is the feedstock's.

    The bundled recipes are there too: `verify` holds a package to their promises, and
    `build --with-deps` makes TensorRT with them.
    """
    stacks = ci_stacks(feedstock) or pinning_stacks(feedstock, PLATFORMS, pinning_file(cache, say))
    planner = FeedstockPlanner.of(feedstock, stacks, tuple(bundled.variants.axes))
    recipes, prebuilt = dict(bundled.recipes), None
    if namesake := recipes.get(planner.recipe):
        recipes[f"{namesake.name}-bundled"] = replace(namesake, name=f"{namesake.name}-bundled")
        prebuilt = namesake.feedstock.prebuilt
    channels = _channels(planner)
    # Beside `channel_sources`, rattler-build takes no other channel, and no mirror of one.
    if more_channels or any(map(is_redirected, channels)):
        planner = planner.without_channels()
    recipe = _recipe(feedstock, planner, prebuilt)
    variants = bundled.variants.model_copy(update={"recipes": (recipe.name,), "channels": channels})
    return Project(feedstock.root, variants, recipes | {recipe.name: recipe})
