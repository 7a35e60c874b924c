"""Asks rattler-build's render for which builds of a recipe a condition holds."""

import json
import re
from collections.abc import Hashable, Mapping

from ruamel.yaml.comments import CommentedMap

from feedstock_gen.feedstock import rendering
from feedstock_gen.feedstock.variant_config import VariantConfig
from feedstock_gen.tools import round_trip

Builds = frozenset[Hashable]
# The values of these depend on where and when a recipe is rendered.
_UNSTEADY = {"env", "git", "load_from_file"}
_CROSS_FROM = "linux-64"


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


class BranchProbe:
    """A build is a platform and a value for each variant key, made natively or cross compiled."""

    def __init__(self, recipe: CommentedMap, configs: Mapping[str, VariantConfig]) -> None:
        # `configs` has the variant config of each platform that the recipe is built for.
        self._configs = configs
        context = recipe.get("context", {})
        self._unsteady = set(_UNSTEADY)
        for key, value in context.items():
            if words_of(str(value)) & self._unsteady:
                self._unsteady.add(key)
        steady = CommentedMap((k, v) for k, v in context.items() if k not in self._unsteady)
        skips = recipe.get("build", {}).get("skip", [])
        self._skips = [skip for skip in skips if not words_of(str(skip)) & self._unsteady]
        self._context = round_trip.emit(CommentedMap(context=steady))
        self._answers: dict[str, Builds | None] = {}
        self.builds = self._ask("true")

    def _ask(self, condition: str) -> Builds:
        found: set[Hashable] = set()
        for platform, config in self._configs.items():
            keys = sorted(config.values)
            output = {
                "package": {"name": "probe", "version": "0"},
                "build": {"skip": self._skips, "variant": {"use_keys": keys}},
                # Not in the build string, where `aarch64` and the like speak of this machine.
                "about": {"summary": f'${{{{ "holds" if ({condition}) else "fails" }}}}'},
            }
            text = f"{self._context}recipe: {{name: probe}}\noutputs: [{json.dumps(output)}]\n"
            for machine in dict.fromkeys((platform, _CROSS_FROM)):
                found.update(
                    (platform, machine, *(str(each.variant.get(key)) for key in keys))
                    for each in rendering.render(text, config, platform, build_platform=machine)
                    if each.recipe["about"]["summary"] == "holds"
                )
        return frozenset(found)

    def where(self, condition: str) -> Builds | None:
        """Returns the builds for which a Jinja condition holds, or None if that cannot be told."""
        if condition not in self._answers:
            try:
                unsteady = words_of(condition) & self._unsteady
                self._answers[condition] = None if unsteady else self._ask(condition)
            except rendering.RenderError:
                # It needs a guard, as `match` does for a version that may be "None".
                self._answers[condition] = None
        return self._answers[condition]
