"""Renders a feedstock's files as they are, or as a change would leave them."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rattler import MatchSpec

from feedstock_gen.feedstock import rendering
from feedstock_gen.feedstock.existing.configs import ConfigStack
from feedstock_gen.feedstock.existing.folder import FeedstockFolder
from feedstock_gen.feedstock.existing.jobs import cuda_of
from feedstock_gen.feedstock.outputs import RenderedOutput
from feedstock_gen.feedstock.variant_config import VariantConfig
from feedstock_gen.model.variant_keys import CUDA_KEY
from feedstock_gen.tools.yaml_text import YamlText

HASH = "<hash>"


@dataclass(frozen=True, kw_only=True)
class Draft:
    """Holds the text of the files that an axis changes."""

    recipe: YamlText
    config_file: Path
    config: str
    scripts: Mapping[Path, str] = field(default_factory=dict)
    by_hand: tuple[str, ...] = ()
    """The edits of scripts that are left to the maintainer."""

    def with_recipe(self, recipe: YamlText) -> "Draft":
        return replace(self, recipe=recipe)


@dataclass(frozen=True, kw_only=True)
class Build(RenderedOutput):
    """One package of one of the feedstock's jobs."""

    stack: ConfigStack

    def __str__(self) -> str:
        return f"{self.name} {self.build} on {self.stack.platform}"

    @property
    def cuda(self) -> str:
        return cuda_of(self.variant.get(CUDA_KEY))

    @property
    def string_form(self) -> str:
        """Gives the build string with a stand-in for its hash."""
        return self.build.replace(self.hash, HASH)

    @property
    def host(self) -> set[str]:
        specs = (s for part in self.parts for s in part.get("requirements", {}).get("host", ()))
        return {spec for spec in specs if isinstance(spec, str)}

    def _specs(self) -> Iterator[Any]:
        for specs in self.recipe.get("requirements", {}).values():
            for group in specs.values() if isinstance(specs, dict) else [specs]:
                yield from group

    @property
    def exact_pins(self) -> set[str]:
        pins = (spec.get("pin_subpackage", {}) for spec in self._specs() if isinstance(spec, dict))
        return {pin["name"] for pin in pins if pin.get("exact")}

    @property
    def build_pins(self) -> Iterator[tuple[str, str]]:
        """Yields the package and the glob of each requirement that names a build string."""
        for spec in self._specs():
            if isinstance(spec, str):
                parsed = MatchSpec(spec)
                name, glob = parsed.name.normalized, parsed.build
            else:
                (pin,) = spec.values()
                name, glob = pin["name"], pin.get("build")
            if glob:
                yield name, glob

    @property
    def settings(self) -> dict[str, Any]:
        """Gives its variant less the exact pins that rattler-build adds, which hold a hash."""
        pinned = {name.replace("-", "_").replace(".", "_") for name in self.exact_pins}
        return {k: v for k, v in self.variant.items() if k not in pinned | self.exact_pins}


@dataclass(frozen=True)
class Renderer:
    """Renders a draft with each of the feedstock's stacks of variant configs."""

    feedstock: FeedstockFolder
    stacks: Sequence[ConfigStack]
    both_ways: str | None = None
    """A variant key that is rendered off and on, although a job's file holds one value of it."""
    _configs: dict[tuple[int, str], VariantConfig] = field(default_factory=dict)

    def for_jobs_of(self, builds: Sequence[Build]) -> "Renderer":
        return replace(self, stacks=[s for s in self.stacks if any(b.stack is s for b in builds)])

    def config(self, draft: Draft, stack: ConfigStack) -> VariantConfig:
        config = self._layered(draft, stack)
        if self.both_ways and self.both_ways in config.values:
            return replace(config, values={**config.values, self.both_ways: [False, True]})
        return config

    def _layered(self, draft: Draft, stack: ConfigStack) -> VariantConfig:
        key = (id(stack), draft.config)
        if key not in self._configs:
            with tempfile.TemporaryDirectory() as folder, stack.selecting():
                drafted = Path(folder, draft.config_file.name)
                drafted.write_text(draft.config, encoding="utf-8")
                files = [file for file in stack.files if file != draft.config_file]
                # The recipe's own file stands over the pinning, and under a job's file.
                jobs = [file for file in files if file in self.feedstock.ci_files]
                below = [file for file in files if file not in jobs]
                own = [drafted] if draft.config.strip() else []
                self._configs[key] = rendering.read_variant_config(
                    [*below, *own, *jobs], stack.platform, build_platform=stack.platform
                )
        return self._configs[key]

    def render_one(self, draft: Draft, stack: ConfigStack) -> list[Build]:
        config, platform = self.config(draft, stack), stack.platform
        with stack.selecting():
            found = rendering.render(draft.recipe.text, config, platform, build_platform=platform)
        return [Build(stack=stack, **vars(rendered)) for rendered in found]

    def render(self, draft: Draft) -> list[Build]:
        return [build for stack in self.stacks for build in self.render_one(draft, stack)]

    def accepts(self, draft: Draft) -> bool:
        try:
            self.render(draft)
        except rendering.RenderError:
            return False
        return True
