"""`verify --model --for`: the TensorRT and the ONNX Runtime that a machine would get."""

from feedstock_gen.choose.chooser import Chooser, NothingServes
from feedstock_gen.feedstock.job import Selection
from feedstock_gen.feedstock.project import Project
from feedstock_gen.gpu.libraries import find_release
from feedstock_gen.model.checks import Check
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.machines import Machine
from feedstock_gen.verify.results import printable
from feedstock_gen.verify.tensorrt import AXIS, TensorRT


def runtime_for(
    project: Project, machine: Machine, wanted: str | None
) -> tuple[TensorRT, str] | Check:
    """Gives what `build --for` would take, or the failed check where that has no TensorRT."""
    makers = sorted(project.makers_of("onnxruntime"), key=lambda r: r.feedstock.prebuilt is None)
    if not makers:
        raise InputError(
            f"--for: no recipe in {project.root} makes onnxruntime",
            "Name a release with --tensorrt in place of --for, or run it outside the project.",
        )
    if wanted and (catalog := project.variants.libraries.get(AXIS)):
        find_release("--tensorrt", wanted, list(catalog.releases), AXIS)
    selection = Selection(libraries={AXIS: wanted} if wanted else {})
    try:
        found = Chooser(project, makers[0], selection, machine).search(from_source=False)
    except NothingServes as error:
        return Check("model", "failed", printable(error.message))
    if version := found.candidate.pins.get(AXIS):
        return TensorRT(version, f"which {machine.name} would get"), found.job.release
    why = found.warnings or [f"TensorRT cannot be had for {machine.name}, which has no GPU."]
    return Check("model", "failed", printable("\n".join(why)))
