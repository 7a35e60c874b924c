"""Works out the whole change for an axis, and proves it. Nothing here writes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from feedstock_gen.axis import proof
from feedstock_gen.axis.builds import Build, Draft, Renderer
from feedstock_gen.axis.contents import Contents
from feedstock_gen.axis.gate import Gate
from feedstock_gen.axis.markers import Marking
from feedstock_gen.axis.outputs import Output, outputs_with_axis
from feedstock_gen.axis.script_line import example_flag, script_line
from feedstock_gen.feedstock.project import Project
from feedstock_gen.feedstock.rendering import RenderError
from feedstock_gen.model.errors import InputError, WorkError, suggest

_HOW_TO_ADD_CUDA = (
    "To add it, copy conda-forge-pinning's migration for it (recipe/migrations/cuda{digits}.yaml) "
    "into .ci_support/migrations/, or where there is none, list it under cuda_compiler_version in "
    "recipe/conda_build_config.yaml with the keys that are zipped with it. Then run "
    "`conda-smithy rerender`."
)


@dataclass(frozen=True, kw_only=True)
class Change:
    gate: Gate
    draft: Draft
    new_builds: Sequence[Build]
    others: Sequence[Build]
    """The builds that there were, which the render shows to be as before."""
    script_lines: dict[str, str] = field(default_factory=dict)
    """The line that each script must gain."""
    warnings: Sequence[str] = ()


def _builds_before(draft: Draft, renderer: Renderer) -> list[Build]:
    builds = []
    for stack in renderer.stacks:
        try:
            builds += renderer.render_one(draft, stack)
        except RenderError as error:
            raise InputError(
                f"rattler-build cannot render the feedstock for {stack.platform}: {error.message}",
                "Mend that first: add-axis needs the render to prove that it changes no build.",
            ) from None
    return builds


def _chosen_cuda(wanted: str | None, builds: Sequence[Build], axis: str) -> str:
    found = {b.cuda for b in builds if b.stack.platform.startswith("linux-")} - {"None"}
    cudas = sorted(found, key=lambda cuda: [int(part) for part in cuda.split(".")])
    if not cudas:
        raise InputError(
            f"{axis} needs CUDA, and this feedstock has no CUDA build for Linux",
            "Add `${{ compiler('cuda') }}` to the build requirements, under "
            '`if: cuda_compiler_version != "None"`, and run `conda-smithy rerender`.',
        )
    if wanted and wanted not in cudas:
        raise InputError(
            f"--cuda {wanted}: this feedstock is built for CUDA {' and '.join(cudas)} only",
            f"Take --cuda {cudas[-1]}, or add CUDA {wanted} first. "
            + _HOW_TO_ADD_CUDA.format(digits=wanted.replace(".", "")),
        )
    return wanted or cudas[-1]


def _refuse_taken_key(
    draft: Draft, gate: Gate, renderer: Renderer, before: Sequence[Build]
) -> None:
    key = gate.variant_key
    if user := next((build for build in before if key in build.host), None):
        raise InputError(
            f"{user.name} has the package {key} in host, which the new variant key would pin",
            f"Give that requirement a version, as in `{key} >=1`, or remove it.",
        )
    in_configs = any(key in renderer.config(draft, stack).values for stack in renderer.stacks)
    if in_configs or draft.recipe.has(("context", key)):
        raise InputError(
            f"the feedstock's {'variant configs have' if in_configs else 'context has'} "
            f"a key named {key} already",
            "Rename or remove it. If only .ci_support has it, run `conda-smithy rerender`.",
        )


def _compiling(outputs: Sequence[Output], gate: Gate) -> list[Output]:
    """Picks the outputs that use nvcc or, where none does, a C or C++ compiler."""
    for compilers in (("cuda-nvcc", "nvcc"), ("gxx_", "gcc_", "clang")):
        if found := [output for output in outputs if any(map(output.builds_with, compilers))]:
            return found
    raise InputError(
        f"no output compiles anything for CUDA {gate.cuda}, so none can use {gate.axis}"
    )


def _warnings(
    before: Sequence[Build], compiling: Sequence[Output], contents: Contents
) -> Iterator[str]:
    axis = contents.gate.axis
    with_cuda = [build for build in before if build.cuda == contents.gate.cuda]
    if having := sorted({b.name for b in with_cuda if set(contents.addition.host) <= b.host}):
        yield (
            f"every CUDA build of {', '.join(having)} has {', '.join(contents.addition.host)} in "
            "host already. Remove that entry if only the new build should have it."
        )
    if unknown := sorted(
        {min(o.packages) for o in compiling if not contents.flags_for(o.packages)}
    ):
        yield (
            f"how {', '.join(unknown)} turns {axis} on is unknown. Put its own flags in place of "
            f"{example_flag(axis)}, and add a test under `if: {contents.gate.flag}`."
        )
    if others := sorted({build.name for build in before} - proof.follows_cuda(before)):
        yield (
            f"{', '.join(others)} will be built alike for each CUDA and with {axis}, under several "
            "hashes: rattler-build gives every output the variant keys that the context reads."
        )


def _with_contents(
    draft: Draft, marked: Sequence[Output], compiling: Sequence[Output], contents: Contents
) -> Draft:
    recipe = draft.recipe
    for output in compiling:
        recipe = contents.with_flags(contents.with_host(recipe, output), output)
    for output in marked:
        recipe = contents.with_test(contents.with_lower_priority(recipe, output), output)
    return draft.with_recipe(recipe)


def _refuse_faults(faults: Sequence[str], gate: Gate) -> None:
    if faults:
        lines = [*faults[:5], *([f"and {len(faults) - 5} more"] if faults[5:] else [])]
        raise WorkError(
            f"rattler-build's render does not bear out the change for {gate.axis}:\n  "
            + "\n  ".join(lines),
            "Nothing was written. Make the change by hand, as docs/add-axis.md shows it.",
        )


def plan_change(
    project: Project, draft: Draft, renderer: Renderer, *, axis: str, cuda: str | None
) -> Change:
    additions = project.variants.additions
    if axis not in additions:
        raise InputError(f"add-axis knows no axis {axis!r}", suggest(axis, additions))
    before = _builds_before(draft, renderer)
    variant_key = additions[axis].variant_key or axis
    gate = Gate(axis=axis, variant_key=variant_key, cuda=_chosen_cuda(cuda, before, axis))
    gated_to = gate.cudas_in(draft.recipe)
    if gate.cuda in gated_to or (gated_to and cuda is None):
        return Change(gate=gate, draft=draft, new_builds=(), others=before)

    if gated_to:
        # conda-smithy wrote no job with the axis on for a CUDA that skipped it.
        renderer = replace(renderer, both_ways=variant_key)
        before = _builds_before(draft, renderer)

    folder = renderer.feedstock.recipe_folder
    contents = Contents(gate=gate, addition=additions[axis], project=project, recipe_folder=folder)
    axes = list(project.variants.axes)
    # Only Linux gets new builds, so only Linux is rendered until the proof.
    linux = renderer.on_linux()
    marking = Marking(
        gate=gate, earlier_axes=axes[: axes.index(axis)] if axis in axes else axes, renderer=linux
    )
    following = proof.follows_cuda(before)
    compiling: list[Output] = []
    try:
        if gated_to:
            draft = gate.widened(draft)
        else:
            _refuse_taken_key(draft, gate, renderer, before)
            draft = gate.added(draft)
            outputs = [o for o in outputs_with_axis(draft, gate, linux) if o.packages & following]
            compiling = _compiling(outputs, gate)
            marked = [output for output in outputs if not output.is_staging]
            draft = _with_contents(marking.marked(draft, marked), marked, compiling, contents)
        after = renderer.render(draft)
    except RenderError as error:
        _refuse_faults([error.message], gate)

    new = [build for build in after if gate.is_new(build) and build.name in following]
    others = [build for build in after if not (gate.is_new(build) and build.name in following)]
    faults = [*proof.changes_to_others(before, others, folder)]
    faults += proof.faults_of_new(new, before, contents, marking)
    _refuse_faults(faults if new else ["it gives no new build"], gate)
    return Change(
        gate=gate,
        draft=draft,
        new_builds=new,
        others=before,
        script_lines=dict(script_line(output, contents, draft.recipe) for output in compiling),
        warnings=list(_warnings(before, compiling, contents)),
    )
