"""The range of `__cuda_arch` that a package says it has code for."""

import pytest

from feedstock_gen.channels import solver
from feedstock_gen.feedstock.gpu_range import gpu_range
from feedstock_gen.feedstock.job import Selection
from feedstock_gen.feedstock.planning import plan_request

ARCHS = ("6.0", "7.0", "7.5", "8.0", "8.6", "8.9", "9.0", "10.0", "10.3", "12.0", "15.0")


@pytest.mark.parametrize(
    ("recipe", "variant", "asked", "served"),
    [
        ("onnxruntime-prebuilt", "cuda130", {"release": "1.32.0"}, "7.5 8.0 8.6 8.9 9.0 12.0"),
        ("onnxruntime-prebuilt", "cuda129", {"release": "1.26.0"}, " ".join(ARCHS)),
        ("example", "cuda130", {"archs": ("80-real",)}, "8.0 8.6 8.9"),
        ("example", "cuda130", {"archs": ("89",)}, "8.9 9.0 10.0 10.3 12.0 15.0"),
        ("tensorrt", "cuda125", {"release": "10.3"}, "7.0 7.5 8.0 8.6 8.9 9.0"),
    ],
)
def test_the_range_has_the_gpus_that_the_code_runs_on(project, recipe, variant, asked, served):
    selection = Selection(variants=(variant,), platforms=("linux-64",), **asked)
    (job,) = plan_request(project, project.recipe(recipe), selection).jobs
    spec = f"__cuda_arch {gpu_range(project, job)}"
    assert " ".join(arch for arch in ARCHS if solver.accepts(spec, arch)) == served
