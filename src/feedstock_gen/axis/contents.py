"""Gives the new builds their host requirements, their tests and a lower priority."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from feedstock_gen.axis.gate import Gate
from feedstock_gen.axis.markers import as_expression
from feedstock_gen.axis.outputs import Output
from feedstock_gen.feedstock.project import Project
from feedstock_gen.tools.yaml_text import YamlText

_PRIORITY = "down_prioritize_variant"


def promised_libraries(project: Project, axis: str, packages: Iterable[str]) -> dict[str, set[str]]:
    """Gives each library that the axis's marker promises, with the packages that it may be in."""
    found = defaultdict(set)
    for name in sorted(packages):
        for promises in filter(None, (each.feedstock.promises for each in project.makers_of(name))):
            for library in promises.libraries:
                is_of_axis = set(library.markers) - {"cuda"} == {axis}
                if is_of_axis and name in (library.packages or (name,)):
                    found[library.file].add(name)
    return dict(found)


def with_host(recipe: YamlText, output: Output, specs: Sequence[str]) -> YamlText:
    return recipe.with_items((*output.path, "requirements", "host"), [output.only(list(specs))])


def with_test(recipe: YamlText, output: Output, libraries: Sequence[str]) -> YamlText:
    test = {"package_contents": {"files": [f"**/{library}" for library in libraries]}}
    return recipe.with_items((*output.path, "tests"), [output.only([test])])


def _lowered(written: str | None, gate: Gate, output: Output) -> str:
    step = f"1 if {gate.flag} else 0"
    if written is None:
        return f"${{{{ {step} }}}}"
    # rattler-build takes the size of the number, whatever its sign.
    sign = "-" if priority_of(output.rendered) < 0 else "+"
    present = as_expression(written)
    if " if " in present and " else " not in present:
        present = f"({present} or 0)"
    return f"${{{{ {present} {sign} ({step}) }}}}"


def with_lower_priority(
    recipe: YamlText, gate: Gate, outputs: Sequence[Output], *, are_all: bool
) -> YamlText:
    """Lowers the new builds' priority, or the solver would pick between two builds by chance.

    Where the `outputs` are all that there are, those with no `build.variant` share one entry.
    """
    done = set()
    for output in outputs:
        place = output.place_of(recipe, "variant")
        path = (*(("build", "variant") if are_all and not recipe.has(place) else place), _PRIORITY)
        if path not in done:
            recipe = recipe.with_value(path, _lowered(recipe.scalar(path), gate, output))
            done.add(path)
    return recipe


def priority_of(rendered: dict[str, Any]) -> int:
    return int(rendered["build"].get("variant", {}).get(_PRIORITY) or 0)
