"""`upgrade`: works out every change on a shadow of the project, then makes them in one step."""

import json
import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from feedstock_gen import __version__
from feedstock_gen.feedstock.planning import plan_matrix
from feedstock_gen.generate.load.catalogs import catalog_files
from feedstock_gen.generate.write import generated
from feedstock_gen.maintain import starter
from feedstock_gen.maintain.own_install import WHEEL_PATTERN, own_install
from feedstock_gen.maintain.render import project_after, project_files
from feedstock_gen.maintain.starter import CI_PATH, ORIGIN_PATH, Origin, recipe_of
from feedstock_gen.maintain.upgrade_encoding import Conversion, conversions
from feedstock_gen.maintain.upgrade_files import Decision, Versions, decide
from feedstock_gen.model.errors import FeedstockError, InputError
from feedstock_gen.model.versions import version_key
from feedstock_gen.tools import writing, yaml_reader

# The values of `install` that name the project itself, or that the first release's `init` wrote.
_FIRST_INSTALL = re.compile(r'\.|"((git\+)?file:.*|.*@[0-9a-f]{40}|.*\.(whl|gz)|.*==0\.1\.0)"')


@dataclass
class Upgrade:
    root: Path
    converted: dict[str, Conversion]
    writes: dict[str, bytes | None] = field(default_factory=dict)
    """The new content of each file that is not generated. None removes it."""
    decisions: list[Decision] = field(default_factory=list)
    install: str | None = None
    """Set if CI is to install feedstock-gen from another place than before."""
    warnings: list[str] = field(default_factory=list)
    rendering: generated.Rendering | None = None
    jobs_came: list[str] = field(default_factory=list)
    jobs_went: list[str] = field(default_factory=list)

    @property
    def rendered(self) -> list[generated.Change]:
        return self.rendering.changes if self.rendering else []

    @property
    def is_needed(self) -> bool:
        return bool(self.writes or self.rendered)

    def read(self, path: str) -> str | None:
        """Gives a file's text, whatever its line ends and, for YAML, its encoding."""
        if not (self.root / path).is_file():
            return None
        conversion = self.converted.get(path)
        raw = conversion.content if conversion else (self.root / path).read_bytes()
        with suppress(InputError):
            if path.endswith(".yaml"):
                return yaml_reader.decode(raw, path)
        return starter.text_of(raw)

    def write(self, path: str, text: str | None) -> None:
        file = self.root / path
        old = file.read_bytes() if file.is_file() else b""
        self.writes[path] = None if text is None else writing.saved_like(old, text)

    def apply(self) -> None:
        assert self.rendering
        # The record comes last: without it, the next upgrade works out again what is left to do.
        paths = sorted(self.writes, key=ORIGIN_PATH.__eq__)
        self.warnings += self.rendering.apply({self.root / p: self.writes[p] for p in paths})


def _origin(upgrade: Upgrade) -> Origin:
    if recorded := starter.read_origin(upgrade.root):
        if version_key(recorded.version) > version_key(__version__):
            raise InputError(
                f"this project is from feedstock-gen {recorded.version}, and this is {__version__}",
                f"Install the newer one: `install` in {CI_PATH} says where it is.",
            )
        return recorded
    origin = starter.first_release_origin()
    # A recipe that shares only its name with one of ours is the user's own.
    ours = {recipe_of(p) for p, text in origin.files.items() if upgrade.read(p) == text} | {None}
    origin.files = {path: text for path, text in origin.files.items() if recipe_of(path) in ours}
    return origin


def _versions(upgrade: Upgrade, origin: Origin, added: Collection[str]) -> list[Versions]:
    def is_there(recipe: str | None) -> bool:
        return recipe is None or (upgrade.root / "recipes" / recipe).is_dir()

    base = {path: text for path, text in origin.files.items() if is_there(recipe_of(path))}
    recipes = {*filter(None, map(recipe_of, base)), *(name for name in added if not is_there(name))}
    new = starter.starter_files(recipes, origin.matrix)
    catalogs = {f"variants/{file.name}": file for file in catalog_files()}
    new |= {path: starter.text_of(catalogs[path].read_bytes()) for path in catalogs.keys() & base}
    files = []
    for path in sorted({*base, *new}):
        if not (upgrade.root / path).resolve().is_relative_to(upgrade.root):
            continue  # it leads out of the project, perhaps to a file that others share
        yours = upgrade.read(path)
        if path == CI_PATH and yours:
            yours = starter.with_install(yours, ".")
        files.append(Versions(path, base.get(path), yours, new.get(path), path in catalogs))
    return files


def _update_install(upgrade: Upgrade, origin: Origin, texts: dict[str, str | None]) -> str | None:
    """Puts `install` into the new text of ci.yaml, and gives the requirement to record."""
    found = starter.INSTALL_VALUE.search(upgrade.read(CI_PATH) or "")
    value, text = found[0] if found else "", texts.get(CI_PATH)
    is_ours = (
        value.strip("\"'") == origin.install if origin.install else _FIRST_INSTALL.fullmatch(value)
    )
    if not (is_ours and text):
        texts |= {CI_PATH: starter.with_install(text, value)} if text else {}
        upgrade.warnings.append(
            f"`install` in {CI_PATH} is not what `init` wrote, and stays. It must give CI this "
            "version of feedstock-gen, or `render --check` fails there."
        )
        return origin.install
    install = own_install()
    if install.requirement != origin.install:
        upgrade.install, value = install.requirement, json.dumps(install.requirement)
    texts[CI_PATH] = starter.with_install(text, value)
    wheels = {
        file.relative_to(upgrade.root).as_posix() for file in upgrade.root.glob(WHEEL_PATTERN)
    }
    upgrade.writes |= {path: wheel for path, wheel in install.files.items() if path not in wheels}
    upgrade.writes |= {p: None for p in wheels - install.files.keys() if f"./{p}" == origin.install}
    return install.requirement


def _refresh(
    upgrade: Upgrade, added: Collection[str], keep: Collection[str], cautious: bool
) -> None:
    origin = _origin(upgrade)
    files = _versions(upgrade, origin, added)
    if unknown := set(keep) - {file.path for file in files}:
        raise InputError(
            f"--keep: {', '.join(sorted(unknown))} is no file that `init` wrote",
            "Give its path from the project's root, as `upgrade` shows it.",
        )
    decisions = decide(files, keep=keep, cautious=cautious)
    upgrade.decisions = [decision for decision in decisions if decision.action]
    texts = {decision.path: decision.text for decision in decisions}
    # What was passed over, such as a recipe that the user has deleted, keeps its record.
    bases = origin.files | {decision.path: decision.base for decision in decisions}
    record = Origin(
        matrix=origin.matrix,
        install=_update_install(upgrade, origin, texts),
        files={path: base for path, base in bases.items() if base is not None},
    )
    for path, text in texts.items():
        if text != upgrade.read(path):
            upgrade.write(path, text)
    if record != starter.read_origin(upgrade.root):
        upgrade.write(ORIGIN_PATH, record.to_bytes().decode())


def _render(upgrade: Upgrade) -> None:
    root = upgrade.root
    with project_after(root, upgrade.writes) as project:
        upgrade.rendering = generated.Rendering(root, project_files(project))
        jobs = {job.config_path for job in plan_matrix(project).jobs}
    configs = [change for change in upgrade.rendered if change.path.startswith(".ci_support/")]
    upgrade.jobs_came = [Path(c.path).stem for c in configs if c.old is None and c.path in jobs]
    upgrade.jobs_went = [Path(c.path).stem for c in configs if c.new is None]


def plan_upgrade(root: Path, recipes: Sequence[str] = (), keep: Sequence[str] = ()) -> Upgrade:
    """Changes nothing. `recipes` are bundled ones to add, and `keep` are files to leave alone."""
    added = starter.with_siblings(starter.recipe_names(recipes))
    converted = dict(conversions(root))

    def attempt(*, cautious: bool) -> Upgrade:
        upgrade = Upgrade(root, converted, {path: c.content for path, c in converted.items()})
        # In a checkout of feedstock-gen these files are the originals, which git keeps up to date.
        if not (root / "src" / "feedstock_gen").is_dir():
            _refresh(upgrade, added, [os.path.normpath(path) for path in keep], cautious)
        _render(upgrade)
        return upgrade

    try:
        return attempt(cautious=False)
    except FeedstockError:
        # Lines can merge cleanly and still make no sense together.
        return attempt(cautious=True)
