"""Works out the whole change for an axis, and proves it. Nothing here writes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from feedstock_gen.axis import proof
from feedstock_gen.axis.builds import Build, Draft, Renderer
from feedstock_gen.axis.edit import Edit
from feedstock_gen.axis.gate import Gate, chosen_cuda
from feedstock_gen.axis.markers import loose_pins
from feedstock_gen.axis.outputs import outputs_with_axis
from feedstock_gen.axis.request import Request
from feedstock_gen.feedstock.existing.migrations import unapplied_migrations
from feedstock_gen.feedstock.project import Project
from feedstock_gen.feedstock.rendering import RenderError
from feedstock_gen.model.errors import InputError, WorkError, suggest
from feedstock_gen.model.variants import Addition


@dataclass(frozen=True, kw_only=True)
class Change:
    gate: Gate
    draft: Draft
    new_builds: Sequence[Build]
    others: Sequence[Build]
    """The builds that there were, which the render shows to be as before."""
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


def _addition(project: Project, request: Request, draft: Draft) -> Addition:
    axis, additions = request.axis, project.variants.additions
    if axis in additions:
        return additions[axis]
    if request.host or request.cmake_args or draft.recipe.has(("context", Gate.flag_of(axis))):
        return request.own_addition
    raise InputError(
        f"add-axis knows no axis {axis!r}",
        f"{suggest(axis, additions)} For one of your own, give --host or --cmake-arg.",
    )


def _refuse_taken_key(
    draft: Draft, gate: Gate, renderer: Renderer, before: Sequence[Build], host: Sequence[str]
) -> None:
    key = gate.variant_key
    user = next((build.name for build in before if key in build.host), None)
    if user or key in host:
        raise InputError(
            f"{user or gate.axis} has the package {key} in host, which the new variant key would "
            "pin",
            f"Give that requirement a version, as in `{key} >=1`, or remove it.",
        )
    in_configs = any(key in renderer.config(draft, stack).values for stack in renderer.stacks)
    if in_configs or draft.recipe.has(("context", key)):
        raise InputError(
            f"the feedstock's {'variant configs have' if in_configs else 'context has'} "
            f"a key named {key} already",
            "Rename or remove it. If only .ci_support has it, run `conda-smithy rerender`.",
        )


def _refuse_other_options(request: Request, draft: Draft, gate: Gate) -> None:
    """Refuses options that an earlier run did not write, since a later run would drop them."""
    for text in (*request.host, *request.cmake_args):
        if not re.search(rf"""[\s"'\[]{re.escape(text)}(?![^\s"',\]])""", draft.recipe.text):
            raise InputError(
                f"the feedstock has {gate.axis} already, without `{text}`",
                f"Add it by hand where recipe/recipe.yaml asks {gate.flag}, or undo that change "
                "and run add-axis once with all its options.",
            )


def _warnings(gate: Gate, before: Sequence[Build], new: Sequence[Build]) -> Iterator[str]:
    plain = [old for old in before if old.cuda == gate.cuda and not gate.is_on(old)]
    for owner, name, glob in sorted(loose_pins(plain, new)):
        yield (
            f"{owner} requires `{name} * {glob}`, which admits the build without {gate.axis} too. "
            f"Put _{gate.axis}_ into that pin where {gate.flag} holds."
        )
    if others := sorted({build.name for build in before} - proof.follows_cuda(before)):
        yield (
            f"{', '.join(others)} will be built alike for each CUDA and with {gate.axis}, under "
            "several hashes: rattler-build gives every output the variant keys that the context "
            "reads."
        )


def _refuse_faults(faults: Sequence[str], gate: Gate) -> None:
    if faults:
        lines = [*faults[:5], *([f"and {len(faults) - 5} more"] if faults[5:] else [])]
        raise WorkError(
            f"rattler-build's render does not bear out the change for {gate.axis}:\n  "
            + "\n  ".join(lines),
            "Nothing was written. Make the change by hand, as docs/add-axis.md shows it.",
        )


def plan_change(project: Project, draft: Draft, renderer: Renderer, request: Request) -> Change:
    addition = _addition(project, request, draft)
    before = _builds_before(draft, renderer)
    migrations = unapplied_migrations(renderer.feedstock)
    cuda = chosen_cuda(request, before, migrations)
    gate = Gate(axis=request.axis, variant_key=addition.variant_key or request.axis, cuda=cuda)
    warnings = [str(migration) for migration in migrations]
    if gated_to := gate.cudas_in(draft.recipe):
        _refuse_other_options(request, draft, gate)
        if cuda in gated_to or request.cuda is None:
            return Change(gate=gate, draft=draft, new_builds=(), others=before, warnings=warnings)
        # conda-smithy wrote no job with the axis on for a CUDA that skipped it.
        renderer = replace(renderer, both_ways=gate.variant_key)
        before = _builds_before(draft, renderer)
    else:
        _refuse_taken_key(draft, gate, renderer, before, request.host_with(addition))

    following = proof.follows_cuda(before)
    with_cuda = [b for b in before if b.cuda == cuda and b.stack.platform.startswith("linux-")]
    edit = None
    try:
        if gated_to:
            draft = gate.widened(draft, with_cuda)
        else:
            # Only these jobs get new builds, so only they are rendered until the proof.
            changing = renderer.for_jobs_of(with_cuda)
            draft = gate.added(draft, with_cuda)
            outputs = outputs_with_axis(draft, gate, changing)
            edit = Edit(project, request, addition, gate, changing, outputs, following)
            draft = edit.applied(draft)
            warnings += edit.warnings(with_cuda)
        after = renderer.render(draft)
    except RenderError as error:
        _refuse_faults([error.message], gate)

    new = [build for build in after if gate.is_new(build) and build.name in following]
    others = [build for build in after if not (gate.is_new(build) and build.name in following)]
    faults = [*proof.changes_to_others(before, others, renderer.feedstock.recipe_folder)]
    faults += proof.faults_of_new(new, before, gate)
    faults += proof.faults_of_selector(new, others, gate)
    faults += edit.missing_in(new) if edit else ()
    _refuse_faults(faults if new else ["it gives no new build"], gate)
    warnings += _warnings(gate, before, new)
    return Change(gate=gate, draft=draft, new_builds=new, others=before, warnings=warnings)
