"""Finds which part of a recipe's text gives which of the new builds."""

from dataclasses import dataclass
from typing import Any

from feedstock_gen.axis.builds import Draft, Renderer
from feedstock_gen.axis.gate import Gate
from feedstock_gen.axis.scripts import Script
from feedstock_gen.tools.yaml_reader import KeyPath
from feedstock_gen.tools.yaml_text import YamlText

_TRACER = "feedstock-gen-tracer"


@dataclass(frozen=True, kw_only=True)
class Output:
    """An output as the recipe spells it. With a templated name it gives several packages."""

    path: KeyPath
    name: str
    is_staging: bool
    rendered: dict[str, Any]
    """Its `build` and `requirements`, as one of the new builds has them."""
    packages: frozenset[str]
    """The packages that it gives, or for a staging output those that inherit from it."""
    depends: frozenset[str]
    """The names of its run requirements."""
    script: Script | None
    condition: str
    """What it asks to tell whether the axis is on."""

    @property
    def inheritance(self) -> dict[str, Any]:
        """Gives its `inherit`, as rendered: `cache_name` and `inherit_run_exports`."""
        return self.rendered.get("inherits_from") or {}

    def only(self, items: Any) -> dict[str, Any]:
        """Gives a list's entry that holds `items` where the axis is on."""
        return {"if": self.condition, "then": items}

    def requires(self, kind: str, *prefixes: str) -> bool:
        specs = self.rendered.get("requirements", {}).get(kind, [])
        return any(isinstance(spec, str) and spec.startswith(prefixes) for spec in specs)

    def place_of(self, recipe: YamlText, key: str) -> KeyPath:
        """Says where its `build.KEY` is or would go; it inherits the top level's."""
        own, shared = (*self.path, "build", key), ("build", key)
        return shared if recipe.has(shared) and not recipe.has(own) else own


def _output_paths(recipe: YamlText) -> list[KeyPath]:
    if not recipe.has(("outputs",)):
        return [()]
    return [
        path[:-1]
        for path in recipe.walk(("outputs",))
        if path[-1] in ("package", "staging")
        and all(isinstance(step, int) or step in ("then", "else") for step in path[1:-1])
    ]


def outputs_with_axis(draft: Draft, gate: Gate, renderer: Renderer) -> list[Output]:
    """Finds the outputs behind the new builds, by giving each a requirement that names it."""
    paths, traced = _output_paths(draft.recipe), draft.recipe
    for number, path in enumerate(paths):
        traced = traced.with_items((*path, "requirements", "host"), [f"{_TRACER}-{number}"])
    builds = [build for build in renderer.render(draft.with_recipe(traced)) if gate.is_new(build)]
    outputs = []
    for number, path in enumerate(paths):
        found = [
            (build, part)
            for build in builds
            for part in build.parts
            if f"{_TRACER}-{number}" in part.get("requirements", {}).get("host", [])
        ]
        if found:
            first, rendered = found[0]
            script = rendered.get("build", {}).get("script")
            is_staging = draft.recipe.has((*path, "staging"))
            name = rendered["name"] if is_staging else first.name
            output = Output(
                path=path,
                name=name,
                is_staging=is_staging,
                rendered=rendered,
                packages=frozenset(build.name for build, _ in found),
                depends=first.named_in("run"),
                script=Script.of(
                    script, renderer.feedstock, name, has_default=is_staging or not path
                ),
                # Variants share one staging build, unless it names the key in which they differ.
                condition=gate.key_is_on if is_staging else gate.flag,
            )
            outputs.append(output)
    return outputs
