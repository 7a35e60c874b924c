"""One package of a recipe, as rattler-build renders it."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from feedstock_gen.model.versions import spec_name

Source = dict[str, Any]
"""One entry under `source`, as rattler-build renders it."""


def _name_of(spec: str | dict[str, Any]) -> str:
    if isinstance(spec, str):
        return spec_name(spec)
    (pin,) = spec.values()  # a pin_subpackage or a pin_compatible
    return str(pin["name"])


def _pinned(spec: str, variant: dict[str, Any]) -> str:
    pin = variant.get(spec.replace("-", "_"))
    if not isinstance(pin, str) or spec.startswith("__"):
        return spec
    return f"{spec} {pin}.*" if re.fullmatch(r"[\d.]+", pin) else f"{spec} {pin}"


@dataclass(frozen=True)
class RecipeTest:
    name: str
    needs_environment: bool
    requirements: tuple[str, ...]


def _test(raw: dict[str, Any], context: dict[str, Any]) -> RecipeTest:
    if "package_contents" in raw:
        return RecipeTest("contents", False, ())
    if "python" in raw:
        imports = ", ".join(raw["python"].get("imports", []))
        pip_check = ", pip check" if raw["python"].get("pip_check", True) else ""
        return RecipeTest(f"import {imports}{pip_check}", True, ())
    if "downstream" in raw:
        return RecipeTest(f"downstream {raw['downstream']}", True, ())
    script = raw.get("script") or next(iter(raw), "test")
    if isinstance(script, dict):
        script = script.get("content") or script.get("file") or "script"
    first = str(script[0] if isinstance(script, list) else script).strip().partition("\n")[0]
    first = re.sub(
        r"\$\{\{ *(\w+) *\}\}", lambda match: str(context.get(match[1], match[0])), first
    )
    needs = raw.get("requirements", {}).get("run", [])
    return RecipeTest(first[:80], True, tuple(spec for spec in needs if isinstance(spec, str)))


@dataclass(frozen=True, kw_only=True)
class RenderedOutput:
    name: str
    version: str
    build: str
    """Its build string. In a plan, `*` may stand for the hash."""
    subdir: str
    hash: str
    recipe: dict[str, Any] = field(compare=False, repr=False)
    """The evaluated recipe, as under `recipe` in the JSON of `--render-only`."""
    variant: dict[str, Any] = field(compare=False, repr=False)
    """The variant keys that it uses, which make its hash."""
    python: str | None = None
    """Set where it is built for one Python."""
    owner: str | None = None
    """The name of another job that makes the same file, and whose copy counts."""
    position: int = 0
    """Which of the recipe's package outputs it comes from, counting from 0."""

    @property
    def noarch(self) -> bool:
        return self.subdir == "noarch"

    @property
    def file_name(self) -> str:
        return f"{self.name}-{self.version}-{self.build}.conda"

    @property
    def file(self) -> str:
        """Its path in a channel."""
        return f"{self.subdir}/{self.file_name}"

    @property
    def staging(self) -> list[dict[str, Any]]:
        """The staging outputs that are built before it."""
        return list(self.recipe.get("staging_caches", ()))

    @property
    def parts(self) -> list[dict[str, Any]]:
        """Its staging outputs and its own recipe. Each has sources, requirements and a script."""
        return [*self.staging, self.recipe]

    @property
    def sources(self) -> list[Source]:
        return [source for part in self.parts for source in part.get("source", ())]

    @cached_property
    def tests(self) -> list[RecipeTest]:
        return [_test(raw, self.recipe.get("context", {})) for raw in self.recipe.get("tests", ())]

    def named_in(self, *kinds: str) -> frozenset[str]:
        """Gives the names under these kinds of requirements, in any of its parts."""
        return frozenset(
            _name_of(spec)
            for part in self.parts
            for kind in kinds
            for spec in part.get("requirements", {}).get(kind, ())
        )

    @cached_property
    def requirements(self) -> frozenset[str]:
        return self.named_in("build", "host", "run")

    def specs(self, kind: str) -> list[tuple[str, ...]]:
        """Gives each part's `build`, `host` or `run` specs, with the variant's versions.

        With `python: 3.12` in the variant, a bare `python` becomes `python 3.12.*`. A
        pin_subpackage or a pin_compatible is left out, since the build itself provides for it.
        """
        return [
            tuple(
                _pinned(spec, self.variant | part.get("used_variant", {}))
                for spec in part.get("requirements", {}).get(kind, ())
                if isinstance(spec, str)
            )
            for part in self.parts
        ]
