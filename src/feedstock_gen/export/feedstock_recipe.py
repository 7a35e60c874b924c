"""The recipe of an exported feedstock: one release, in the form that conda-forge's bot can bump."""

import re
from collections.abc import Mapping, Sequence

from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString as Quoted

from feedstock_gen.export.branch_probe import words_of
from feedstock_gen.feedstock.job import GPU_BUILD_NUMBER_BONUS
from feedstock_gen.feedstock.project import Recipe
from feedstock_gen.model.errors import InputError
from feedstock_gen.tools import round_trip

# The order that conda-smithy's linter wants.
_SECTIONS = (
    *("schema_version", "context", "package", "recipe", "source", "build"),
    *("requirements", "tests", "outputs", "about", "extra"),
)


def _bumpable_number(document: CommentedMap, recipe: Recipe) -> None:
    context = document["context"]
    context.move_to_end("version", last=False)
    if "build" in context:
        raise InputError(
            f"recipes/{recipe.name}/recipe.in.yaml has a context key named build, which "
            "conda-forge's bot takes for the build number",
            "Give that key another name.",
        )
    # The bot sets the first key that is named build or build_*, so that one is the plain number.
    context.insert(1, "build", recipe.feedstock.build_number)
    context["build_number"] = (
        f"${{{{ build + ({GPU_BUILD_NUMBER_BONUS} if cuda_enabled else 0) }}}}"
    )
    round_trip.put_first(document["build"], {"number": "${{ build_number }}"})


def _bumpable_urls(document: CommentedMap, urls: Mapping[str, str]) -> None:
    for node in round_trip.nodes(document.get("source")):
        if isinstance(node, dict) and isinstance(node.get("url"), str):
            node["url"] = urls.get(node["url"], node["url"])


def _plain_script(output: CommentedMap, in_files: set[str], never_on: Sequence[str]) -> None:
    """Gives the script as plain variables what it would have had from toolchain/activate.sh."""
    script = output.get("build", {}).get("script")
    if not isinstance(script, dict) or "env" not in script:
        return
    env, tools = script["env"], output.get("requirements", {}).get("build", [])
    wanted = in_files | words_of(str(script.get("content", "")))
    if "toolchain/" in str(env.get("BASH_ENV")):
        del env["BASH_ENV"]
    if "ccache" not in wanted:
        for specs in [node for node in round_trip.nodes(tools) if isinstance(node, list)]:
            for index in reversed([i for i, spec in enumerate(specs) if spec == "ccache"]):
                del specs[index]

    off = {f"FEEDSTOCK_{axis.upper()}": Quoted("0") for axis in never_on}
    off |= {f"FEEDSTOCK_{axis.upper()}_VERSION": Quoted("None") for axis in never_on}
    if_named = off | {"CUDACXX": "$BUILD_PREFIX/bin/nvcc", "FEEDSTOCK_LAUNCHER": "env"}
    given = {name: value for name, value in if_named.items() if name in wanted}
    if "FEEDSTOCK_GPU_ARCHS" in env and "cuda" in words_of(str(tools)):
        given["CUDAARCHS"] = '${{ gpu_archs | replace(" ", ";") }}'
    if "cmake" in words_of(str(tools)):
        given["CMAKE_BUILD_PARALLEL_LEVEL"] = "$CPU_COUNT"
        given |= {"CMAKE_GENERATOR": "Ninja"} if "ninja" in words_of(str(tools)) else {}
    round_trip.put_first(env, {name: value for name, value in given.items() if name not in env})
    for name in [name for name in env if name.startswith("FEEDSTOCK_") and name not in wanted]:
        del env[name]


def _extra(document: CommentedMap, name: str, maintainers: Sequence[str]) -> None:
    extra = document["extra"]
    for key in [key for key in extra if key.startswith("feedstock_gen_")]:
        del extra[key]
    if "outputs" in document:
        extra.setdefault("feedstock-name", name)
    listed = [*extra.get("recipe-maintainers", ()), *maintainers]
    # conda-forge makes a team of this name for each feedstock.
    extra["recipe-maintainers"] = list(dict.fromkeys(listed)) or [f"conda-forge/{name}"]


def for_conda_forge(
    text: str,
    recipe: Recipe,
    *,
    urls: Mapping[str, str],
    in_files: set[str],
    never_on: Sequence[str],
    maintainers: Sequence[str],
) -> str:
    """Rewrites a generated recipe.yaml.

    `urls` maps a source's URL to its form with `${{ version }}`. `in_files` has the words of the
    other files in the recipe's folder, and `never_on` the axes that no exported job has.
    """
    document = round_trip.load(text)
    _bumpable_number(document, recipe)
    _bumpable_urls(document, urls)
    for output in document.get("outputs", [document]):
        _plain_script(output, in_files, never_on)
    _extra(document, recipe.name, maintainers)
    for key in (key for key in _SECTIONS if key in document):
        document.move_to_end(key)
    # conda-smithy reads block style only.
    for node in round_trip.nodes(document):
        if isinstance(node, CommentedMap | CommentedSeq) and node:
            node.fa.set_block_style()
    # The reasons for skips may speak of the project's own files, which a feedstock lacks.
    return re.sub(r"(# .*); [^;\n]*feedstock\.yaml.*", r"\1.", round_trip.dump(document))


def without_unused_context(text: str, keep: set[str]) -> str:
    """Drops each context key that is not in `keep`, and that nothing else in the recipe reads."""
    while True:
        document = round_trip.load(text)
        expressions = re.findall(r"\$\{\{(.*?)\}\}|\{%(.*?)%\}", text, re.DOTALL)
        conditions = [
            node.get(key)
            for node in round_trip.nodes(document)
            if isinstance(node, dict)
            for key in ("if", "skip")
        ]
        unused = document["context"].keys() - keep - words_of(f"{expressions} {conditions}")
        if not unused:
            return text
        for key in unused:
            del document["context"][key]
        text = round_trip.dump(document)
