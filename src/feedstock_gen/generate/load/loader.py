"""Finds a project and loads it, reporting every problem at once."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.generate.load import references, template, variant_configs
from feedstock_gen.generate.load.catalogs import bundled_root, over_catalogs
from feedstock_gen.generate.load.output_names import output_names
from feedstock_gen.generate.recipe import GeneratedRecipe
from feedstock_gen.model.errors import InputError, Problem, ProjectError
from feedstock_gen.model.feedstock import Feedstock
from feedstock_gen.model.fields import as_list
from feedstock_gen.model.variant_keys import Zipped
from feedstock_gen.model.variants import Variants
from feedstock_gen.tools import yaml_reader
from feedstock_gen.tools.validation import validate
from feedstock_gen.tools.yaml_reader import Document, KeyPath


def find_root(start: Path) -> Path | None:
    if not start.is_dir():
        raise InputError(f"-C: {start} is not a folder")
    start = start.resolve()
    return next((p for p in (start, *start.parents) if (p / "variants").is_dir()), None)


def yaml_file(folder: Path, stem: str) -> Path:
    """Gives `stem.yaml`, or `stem.yml` where that is the one that exists."""
    short = folder / f"{stem}.yml"
    return short if short.exists() else folder / f"{stem}.yaml"


class _Loader:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.problems: list[Problem] = []
        self.owners: dict[KeyPath, Document] = {}
        self.layers: dict[str, tuple[Zipped, ...]] = {}
        self.folders = {
            folder.name: folder
            for folder in sorted((root / "recipes").glob("[!.]*/"))
            if any(yaml_file(folder, stem).exists() for stem in ("feedstock", "recipe.in"))
        }

    @contextmanager
    def collecting(self) -> Iterator[None]:
        try:
            yield
        except ProjectError as error:
            self.problems.extend(error.problems)

    def read(self, folder: Path, stem: str) -> Document:
        path = yaml_file(folder, stem)
        document = yaml_reader.read(path, self.root)
        if path.suffix == ".yml" and path.with_suffix(".yaml").exists():
            self.problems.append(document.problem((), f"{stem}.yaml exists too; keep one"))
        self.problems.extend(document.problems)
        # `x-` keys are free, as a place for anchors.
        document.data = {k: v for k, v in document.data.items() if not k.startswith("x-")}
        return document

    def locate(self, path: KeyPath, cause: str) -> Problem:
        owner = self.owners.get(path[:2]) or self.owners.get(path[:1])
        return owner.problem(path, cause) if owner else Problem("variants", 1, cause)

    def claim(self, path: KeyPath, document: Document) -> None:
        first = self.owners.setdefault(path, document)
        if first is not document:
            cause = f"{path[-1]!r} is also given in {first.file}; keep one"
            self.problems.append(document.problem(path, cause))

    def merge(self, document: Document, into: dict[str, Any]) -> None:
        version = {key: value for key, value in document.data.items() if key == "format"}
        validate(Variants, version, document.problem)
        for key, value in document.data.items():
            # Several files may add to a mapping, one entry at a time.
            if key != "ci" and isinstance(value, dict):
                self.owners.setdefault((key,), document)
                for name in value:
                    self.claim((key, name), document)
                earlier = into.get(key)
                into[key] = earlier | value if isinstance(earlier, dict) else value
            elif key != "format":
                self.claim((key,), document)
                into[key] = value

    def settings_stems(self) -> list[str]:
        """Names the files of variants/, less those that one of them lists as a variant config."""
        folder = self.root / "variants"
        files = {*folder.glob("[!.]*.yaml"), *folder.glob("[!.]*.yml")}
        for path in sorted(files):
            with suppress(ProjectError, OSError):
                small = path.stat().st_size <= yaml_reader.MAX_FILE_BYTES
                if small and b"variant_configs" in path.read_bytes().replace(b"\0", b""):
                    listed = yaml_reader.read(path, self.root).data.get("variant_configs")
                    files -= {variant_configs.find(self.root, str(n)) for n in as_list(listed)}
        return sorted({path.stem for path in files})

    def read_layers(self, variants: Variants) -> None:
        files = {}
        for index, name in enumerate(variants.variant_configs):
            if file := variant_configs.find(self.root, name):
                files[name] = file
            else:
                cause = f"variant_configs: neither the project nor variants/ has a file {name!r}"
                if "conda-forge-pinning" in name:
                    cause += "; copy that package's conda_build_config.yaml here, and list the copy"
                self.problems.append(self.locate(("variant_configs", index), cause))
        if files:
            with self.collecting():
                self.layers = variant_configs.read(files, variants.planned_platforms)

    def variants(self) -> Variants | None:
        stems = self.settings_stems()
        if not stems:
            self.problems.append(Problem("variants", 1, "no .yaml file; `init` writes a set"))
        merged: dict[str, Any] = {}
        whole = 0
        for stem in stems:
            with self.collecting():
                self.merge(self.read(self.root / "variants", stem), merged)
                whole += 1
        with self.collecting():
            if self.root != bundled_root():
                merged = over_catalogs(merged)
            variants = validate(Variants, merged, self.locate)
            # With a file unread, every name that it defines would be reported as unknown.
            if whole == len(stems):
                self.problems += references.variants_problems(variants, self.folders, self.locate)
                self.read_layers(variants)
                return variants
        return None

    def recipe(self, folder: Path, variants: Variants | None) -> Recipe | None:
        if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]*", folder.name):
            cause = "a recipe's folder is named with a-z 0-9 _ . - alone; rename it"
            self.problems.append(Problem(f"recipes/{folder.name!r}", 1, cause))
            return None
        feedstock = None
        with self.collecting():
            document = self.read(folder, "feedstock")
            feedstock = validate(Feedstock, document.data, document.problem)
            if variants:
                self.problems += references.feedstock_problems(
                    feedstock, variants, self.folders, document.problem
                )
        if (folder / "variants.yaml").exists():
            cause = (
                "rattler-build would read this file in place of the generated "
                "conda_build_config.yaml; move its keys under `pins` in feedstock.yaml, or move "
                "the file to the project's root and list it under `variant_configs` in variants/"
            )
            self.problems.append(Problem(f"recipes/{folder.name}/variants.yaml", 1, cause))
        with self.collecting():
            source = self.read(folder, "recipe.in")
            self.problems += template.problems_of(source, feedstock.axes if feedstock else ())
            # rattler-build is asked for the names only once all that it would be given is sound.
            if variants and feedstock and not self.problems:
                return GeneratedRecipe(
                    name=folder.name,
                    folder=folder,
                    feedstock=feedstock,
                    template=source.text,
                    outputs=output_names(source, variants, feedstock, self.layers),
                    template_path=f"recipes/{folder.name}/recipe.in.yaml",
                    settings_path=f"recipes/{folder.name}/feedstock.yaml",
                )
        return None


def load_project(root: Path) -> Project:
    loader = _Loader(root)
    variants = loader.variants()
    recipes = [loader.recipe(folder, variants) for folder in loader.folders.values()]
    if loader.problems or variants is None:
        raise ProjectError(loader.problems)
    return Project(
        root, variants, {recipe.name: recipe for recipe in recipes if recipe}, loader.layers
    )
