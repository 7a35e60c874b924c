"""`export requirements`: the wheels that give one machine TensorRT, pinned for pip and uv."""

from collections.abc import Iterator

from feedstock_gen.choose.chooser import Choice
from feedstock_gen.feedstock.graph import picked_releases
from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.project import Project
from feedstock_gen.gpu.findings import cuda_in
from feedstock_gen.gpu.libraries import serving
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.machines import Machine
from feedstock_gen.model.naming import Variant
from feedstock_gen.model.sources import Wheels
from feedstock_gen.model.versions import short


def _no_wheel(machine: Machine, job: Job, why: str) -> InputError:
    hint = "`feedstock-gen build --for` makes conda packages for it."
    if job.origin == "prebuilt":
        hint += f" To do without TensorRT, add --variant {Variant(job.variant.cuda).name}."
    return InputError(f"no wheel serves {machine.name}: {why}", hint)


def _pins(wheels: Wheels, release: str) -> list[str]:
    return [f"{wheels.project}=={wheels.version or release}", *wheels.also_needs]


def _lines(project: Project, job: Job, machine: Machine) -> Iterator[str]:
    place = (job.platform, job.variant.cuda)
    if job.compiles or not (own := next(serving(project.release_of_job(job).wheels, *place), None)):
        raise _no_wheel(
            machine, job, f"what suits it, {job.release} {job.variant.name}, has to be compiled"
        )
    yield from _pins(own, job.release)
    for name, version in picked_releases(project, job).items():
        library = project.variants.libraries[name]
        if not (wheels := next(serving(library.releases[version].wheels, *place), None)):
            title = f"{library.title} {short(version)}"
            raise _no_wheel(
                machine, job, f"it needs {title}, of which the catalog has no wheel for it"
            )
        yield from _pins(wheels, version)
    if job.variant.has_cuda:
        rows = (row for row in project.variants.cuda_wheels if cuda_in(job.variant.cuda, row.cuda))
        if not (row := next(rows, None)):
            raise _no_wheel(machine, job, f"the catalog has no wheels of CUDA {job.variant.cuda}")
        yield from row.pins


def requirements_text(project: Project, choice: Choice, job: Job, machine: Machine) -> str:
    if choice.warnings:
        raise _no_wheel(machine, job, " ".join(choice.warnings))
    notes = [f"For {machine.name}: {job.release} {job.variant.name} on {job.platform}."]
    notes += [f"Its wheels are for Python {', '.join(job.pythons)}."] * bool(job.pythons)
    if job.variant.has_cuda:
        notes.append(
            "`feedstock-gen verify --prefix VENV` says how to have NVIDIA's libraries found."
        )
    if job.outputs[0].name.startswith("onnxruntime"):
        notes.append(
            "Microsoft's telemetry is on in its own wheels, unless ORT_DISABLE_TELEMETRY=1."
        )
    lines = [*(f"# {note}" for note in notes), *dict.fromkeys(_lines(project, job, machine))]
    return "\n".join(lines) + "\n"
