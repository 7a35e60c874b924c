"""`--for MACHINE`: what each machine gets, and why."""

import pytest

from feedstock_gen.choose.chooser import choose
from feedstock_gen.feedstock.job import Selection
from feedstock_gen.feedstock.planning import plan_request
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.machines import Gpu, Machine, parse_machine
from feedstock_gen.model.versions import short

NO_GPU = Machine(name="here", gpus=(), platform="linux-64", glibc="2.36")


def chosen(project, machine, recipe=None, *, prebuilt=False, from_source=False, **selection):
    """Returns the job that a machine gets, and the choice."""
    if isinstance(machine, str):
        machine = parse_machine(machine, project.variants.gpus)
    asked = project.recipe(recipe, prebuilt=prebuilt)
    choice = choose(project, asked, Selection(**selection), machine, from_source=from_source)
    (job,) = plan_request(project, choice.recipe, choice.selection).jobs
    return job, choice


def summary(job):
    libraries = (short(version, 2) for version in job.libraries.values())
    kind = job.compiled if job.compiled in ("provider", "core") else job.origin
    words = (kind, job.release, job.variant.name, job.platform, *libraries, *job.gpu_archs)
    return " ".join(words)


@pytest.mark.parametrize(
    ("machine", "gets", "because"),
    [
        (NO_GPU, "prebuilt 1.32.0 cpu linux-64", "has no GPU"),
        ("h100,driver=580", "prebuilt 1.32.0 cuda130_tensorrt linux-64 10.16", "code for 90a"),
        ("A100,Driver=550", "prebuilt 1.26.0 cuda129_tensorrt linux-64 10.16", "580 or later, not"),
        ("a100,driver=525", "prebuilt 1.26.0 cuda129_tensorrt linux-64 10.14", "driver 525"),
        (
            "b200,driver=580",
            "prebuilt 1.28.0 cuda130_tensorrt linux-64 10.16",
            "1.32.0 has no code",
        ),
        ("b300", "prebuilt 1.26.0 cuda129_tensorrt linux-64 10.16", "compiles PTX"),
        ("v100", "prebuilt 1.19.2 cuda125_tensorrt linux-64 10.3", "cuDNN 9.11"),
        (
            "gh200,driver=580",
            "core 1.32.0 cuda130_tensorrt linux-aarch64 11.1",
            "no TensorRT provider",
        ),
        ("thor", "core 1.32.0 cuda130_tensorrt linux-aarch64 10.16", "code for 110a"),
        ("orin", "core 1.32.0 cuda132_tensorrt linux-aarch64 10.16", "with CUDA >=13.2"),
        ("gb300", "core 1.32.0 cuda130_tensorrt linux-aarch64 11.1", "code for 100f"),
    ],
)
def test_what_a_machine_gets(project, machine, gets, because):
    job, choice = chosen(project, machine)
    assert summary(job) == gets
    assert because in " ".join(choice.reasons)
    assert not choice.warnings


@pytest.mark.parametrize(
    ("machine", "options", "gets"),
    [
        ("h100", {"pythons": ("3.10",)}, "prebuilt 1.23.2 cuda129_tensorrt linux-64 10.16"),
        ("h100", {"variants": ("cuda129",)}, "prebuilt 1.26.0 cuda129 linux-64"),
        ("h100", {"release": "1.32"}, "prebuilt 1.32.0 cuda130_tensorrt linux-64 10.16"),
        ("h100", {"release": "1.21.0"}, "prebuilt 1.21.0 cuda129_tensorrt linux-64 10.16"),
        (
            "h100",
            {"release": "1.21.0", "from_source": True},
            "source 1.21.0 cuda130_tensorrt_slim linux-64 10.16 90",
        ),
        (
            "h100",
            {"libraries": {"tensorrt": "11.1"}},
            "provider 1.32.0 cuda130_tensorrt linux-64 11.1",
        ),
        (
            "t4,driver=535",
            {"pythons": ("none",)},
            "prebuilt 1.26.0 cuda129_tensorrt linux-64 10.16",
        ),
        (
            "v100",
            {"release": "1.26.0", "variants": ("cuda129",)},
            "prebuilt 1.26.0 cuda129 linux-64",
        ),
        ("b200", {"release": "1.30"}, "source 1.30.0 cuda130_tensorrt linux-64 11.1 100a-real"),
        ("t4", {"from_source": True}, "source 1.31.0 cuda130_tensorrt linux-64 11.1 75-real"),
        ("l4", {"archs": ("80",)}, "source 1.31.0 cuda130_tensorrt linux-64 11.1 80-real"),
        (
            "h100",
            {"libraries": {"tensorrt": "8.5"}},
            "prebuilt 1.16.3 cuda118_tensorrt linux-64 8.5",
        ),
        (
            "l4",
            {"platforms": ("aarch64",)},
            "core 1.32.0 cuda130_tensorrt linux-aarch64 11.1",
        ),
        ("a100,driver=550", {"recipe": "example"}, "source 1.0.0 cuda129 linux-64 80"),
        ("v100", {"recipe": "tensorrt"}, "repackaged 10.3.0.26 cuda125 linux-64"),
    ],
)
def test_what_the_user_chose_is_kept(project, machine, options, gets):
    assert summary(chosen(project, machine, **options)[0]) == gets


@pytest.mark.parametrize(
    ("machine", "options", "gets", "because"),
    [
        (
            "gh200,driver=550",
            {},
            "source 1.31.0 cuda129 linux-aarch64 90a-real",
            "only for CUDA 13",
        ),
        ("v100,glibc=2.41", {}, "prebuilt 1.26.0 cuda129 linux-64", "runs on architecture 75"),
        ("t4,driver=440", {}, "prebuilt 1.32.0 cpu linux-64", "525 or later, not 440"),
    ],
)
def test_without_tensorrt_the_next_best_is_taken_aloud(project, machine, options, gets, because):
    job, choice = chosen(project, machine, **options)
    assert summary(job) == gets
    (warning,) = choice.warnings
    assert warning.startswith("TensorRT")
    assert because in warning


@pytest.mark.parametrize(
    ("machine", "options", "because"),
    [
        ("orin,driver=540", {}, "Tegra's toolkit"),
        ("8.7,driver=540", {"recipe": "example"}, "Tegra's toolkit"),
        ("orin,driver=580", {}, "only from driver 595"),
        ("13.0", {}, "no GPU architecture 130"),
        ("b200", {"prebuilt": True, "release": "1.30.0"}, "no code for the B200"),
        ("h100", {"archs": ("80",)}, "--arch asks for has no code for the H100"),
        ("h100,driver=550", {"variants": ("cuda130",)}, "needs driver 580"),
        ("h100,driver=470", {"release": "1.16.3"}, "only PTX for this GPU"),
        ("h100", {"release": "9"}, "has no release '9'"),
        ("gh200", {"platforms": ("linux-64",)}, "is a linux-aarch64 machine"),
        (NO_GPU, {"variants": ("cuda130",)}, "has no GPU"),
    ],
)
def test_what_cannot_serve_is_refused(project, machine, options, because):
    with pytest.raises(InputError) as refusal:
        chosen(project, machine, **options)
    assert because in refusal.value.message


def test_each_gpu_of_a_machine_is_served(project):
    machine = Machine(name="here", gpus=(Gpu(arch="80"), Gpu(arch="100")), driver="580.65.06")
    assert chosen(project, machine)[0].release == "1.28.0"


def test_a_wheel_for_a_newer_glibc_is_not_taken(project):
    old = Machine(name="here", gpus=(Gpu(arch="90"),), platform="linux-aarch64", glibc="2.31")
    with pytest.raises(InputError, match=r"needs glibc 2\.34, and this machine has 2\.31"):
        chosen(project, old, prebuilt=True)


def test_a_wheel_whose_gpu_code_is_unknown_is_not_taken(sandbox):
    held = "          linux-64: {machine_code: [75, 80, 86, 89, 90a, 100a, 120a], ptx: [120]}\n"
    sandbox.edit("recipes/onnxruntime-prebuilt/feedstock.yaml", f"        kernels:\n{held}", "")
    assert chosen(sandbox.load(), "b200")[0].release == "1.27.0"
