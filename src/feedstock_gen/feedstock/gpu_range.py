"""The GPUs that a job's packages have code for."""

from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.project import Project
from feedstock_gen.gpu import served
from feedstock_gen.gpu.libraries import serving
from feedstock_gen.model.sources import Kernels


def gpu_range(project: Project, job: Job) -> str | None:
    """Gives their range of `__cuda_arch`, or None where that is unknown."""
    recipe, variants = project.recipes[job.recipe], project.variants
    if not job.variant.has_cuda or recipe.is_fixed:
        return None
    if job.gpu_archs:
        return served.range_of_code(variants, job.platform, Kernels.of_cmake(job.gpu_archs))
    library = variants.libraries.get(recipe.feedstock.library or "")
    wheels = (library.releases[job.release] if library else project.release_of_job(job)).wheels
    used = serving(wheels if job.origin == "prebuilt" else (), job.platform, job.variant.cuda)
    if kernels := next((each.kernels.get(job.platform) for each in used), None):
        # NVIDIA's libraries for Arm servers serve an Orin with their code for 8.0 and 8.6.
        return served.range_of_code(variants, job.platform, kernels, is_nvidias=bool(library))
    if library:
        return served.range_of_library(variants, job.platform, library, job.release)
    return None
