"""Finds a feedstock, and knows which of its files is what."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from feedstock_gen.model.errors import InputError, Problem, ProjectError

_HOW_TO_CONVERT = (
    "`conda-recipe-manager convert recipe/meta.yaml > recipe/recipe.yaml` (from conda-forge) gives "
    "a draft. Mend it until `rattler-build build --render-only --recipe recipe` takes it, remove "
    "meta.yaml, add `conda_build_tool: rattler-build` to conda-forge.yml, and run "
    "`conda-smithy rerender`."
)


@dataclass(frozen=True)
class FeedstockFolder:
    root: Path

    @property
    def recipe_folder(self) -> Path:
        return self.root / "recipe"

    @property
    def recipe_file(self) -> Path:
        return self.recipe_folder / "recipe.yaml"

    def text_of(self, path: Path) -> str:
        """Reads a file that rattler-build must read too. An absent one is empty."""
        file = path.relative_to(self.root).as_posix()
        try:
            text = path.read_text("utf-8") if path.exists() else ""
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            cause = "this is not UTF-8, which is all that rattler-build reads; save it as UTF-8"
            raise ProjectError([Problem(file, line, cause)]) from None
        if text.startswith("\ufeff"):
            cause = "rattler-build cannot read past its byte-order mark; save it without one"
            raise ProjectError([Problem(file, 1, cause)])
        return text

    @cached_property
    def recipe_text(self) -> str:
        return self.text_of(self.recipe_file)

    @property
    def own_configs(self) -> tuple[Path, ...]:
        """The variant configs beside the recipe, the one that wins last."""
        paths = (self.recipe_folder / name for name in ("conda_build_config.yaml", "variants.yaml"))
        return tuple(path for path in paths if path.is_file())

    @property
    def ci_files(self) -> tuple[Path, ...]:
        """The variant configs that conda-smithy wrote, one for each job of the feedstock's CI."""
        files = sorted(self.root.glob(".ci_support/[!.]*.yaml"))
        return tuple(file for file in files if not file.name.startswith("clobber_"))


def nearest_root(start: Path) -> Path | None:
    """Finds the feedstock or the project of ours that `start` is in, whichever is nearer."""
    if not start.is_dir():
        raise InputError(f"-C: {start} is not a folder")
    start = start.resolve()
    for root in (start, *start.parents):
        recipes = (root / "recipe" / name for name in ("recipe.yaml", "meta.yaml"))
        if (root / "variants").is_dir() or any(path.is_file() for path in recipes):
            return root
    return None


def find_feedstock(start: Path) -> FeedstockFolder | None:
    """Finds the feedstock that `start` is in, unless a project of ours is nearer."""
    root = nearest_root(start)
    if root is None or (root / "variants").is_dir():
        return None
    feedstock = FeedstockFolder(root)
    if not feedstock.recipe_file.is_file():
        raise InputError(
            f"{root / 'recipe' / 'meta.yaml'} is in conda-build's format; feedstock-gen needs the "
            "v1 format, recipe/recipe.yaml",
            _HOW_TO_CONVERT,
        )
    return feedstock
