"""The context keys that every recipe is given, as Jinja over its variant keys."""

from ruamel.yaml.scalarstring import DoubleQuotedScalarString as Quoted

from feedstock_gen.feedstock.job import GPU_BUILD_NUMBER_BONUS
from feedstock_gen.model.feedstock import Feedstock, Release
from feedstock_gen.model.variant_keys import CUDA_KEY, OFF
from feedstock_gen.model.variants import Variants
from feedstock_gen.model.versions import conda_spec


def jinja(expression: str) -> str:
    return f"${{{{ {expression} }}}}"


def generated_context(
    variants: Variants, feedstock: Feedstock, version: str, release: Release
) -> dict[str, str]:
    """Gives the keys in the order in which they may refer to each other."""
    name = [f'(("cuda" ~ ({CUDA_KEY} | replace(".", ""))) if cuda_enabled else "cpu")']
    enabled = {}
    for key, axis in variants.axes_of(feedstock.axes).items():
        if axis.values:
            enabled[f"{key}_enabled"] = jinja(f'{key} != "{axis.values[0]}"')
            name.append(f'"_" ~ {key}')
        else:
            enabled[f"{key}_enabled"] = jinja(f"{key} == true")
            name.append(f'("_{key}" if {key}_enabled else "")')
    bonus = f"({GPU_BUILD_NUMBER_BONUS} if cuda_enabled else 0)"
    context = {
        "version": jinja("package_version") if feedstock.library else Quoted(version),
        "cuda_enabled": jinja(f'{CUDA_KEY} != "{OFF}"'),
        "cuda_major": jinja(f"({CUDA_KEY}[:2] | int) if cuda_enabled else 0"),
        **enabled,
        "variant_name": jinja(" ~ ".join(name)),
        "build_number": jinja(f"{feedstock.build_number} + {bonus}"),
    }
    for library, need in release.libraries.items():
        if need.works:
            context[f"{library}_range"] = Quoted(conda_spec(need.works))
    return context | {key: Quoted(value) for key, value in release.context.items()}
