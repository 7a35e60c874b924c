"""GPUs as data, MACHINE, and which code runs on which GPU."""

import pytest

from feedstock_gen.model.errors import InputError
from feedstock_gen.model.machines import Gpu, code_for, parse_machine
from feedstock_gen.model.variants import Variants
from feedstock_gen.tools.machine import machines_named, this_machine

pytestmark = pytest.mark.quick

KNOWN = {
    "a100": Gpu(arch="80"),
    "rtx-a6000": Gpu(arch="86"),
    "orin": Gpu(arch="87", platform="linux-aarch64", jetson=True, driver="540"),
}


@pytest.mark.parametrize(
    ("gpu", "machine_code", "ptx", "runs"),
    [
        ("8.9", "75 80 86 90", "", "machine code for 86"),
        ("8.0", "86", "86", None),
        ("9.0", "80 90a", "80", "machine code for 90a"),
        ("10.0", "75 80 86 89 90a 120a", "", None),
        ("10.0", "90", "90", "PTX for 90"),
        ("10.0", "90a", "90a", None),
        ("10.3", "100a", "100a", None),
        ("10.3", "100f", "", "machine code for 100f"),
        ("12.1", "120a", "", None),
        ("12.1", "", "120f", "PTX for 120f"),
        ("12.0", "100f", "100f", None),
        ("12.0", "121f", "", None),
    ],
)
def test_which_code_a_gpu_runs(gpu, machine_code, ptx, runs):
    code = code_for(Gpu(arch=gpu), tuple(machine_code.split()), tuple(ptx.split()))
    assert (code and str(code)) == runs


def test_a_jetson_runs_no_other_gpus_machine_code():
    assert code_for(KNOWN["orin"], ("80", "86")) is None
    assert str(code_for(KNOWN["orin"], ("86",), ("80",))) == "PTX for 80"


@pytest.mark.parametrize(
    ("typed", "arch", "platform", "driver"),
    [
        ("A100, Driver=550", "80", None, "550"),
        ("NVIDIA RTX A6000,driver=570.86.15", "86", None, "570.86.15"),
        ("jetson-orin", "87", "linux-aarch64", "540"),
        ("8.7", "87", "linux-aarch64", "540"),
        ("sm_120", "120", None, None),
    ],
)
def test_machines_as_people_type_them(typed, arch, platform, driver):
    machine = parse_machine(typed, KNOWN)
    assert (machine.gpus[0].arch, machine.platform, machine.driver) == (arch, platform, driver)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("a1000", "Perhaps you meant 'a100'"),
        ("", "no GPU ''"),
        ("a100,driver=12.4", "Driver Version"),
        ("a100,550", "driver=N"),
        ("a100,driver=550,driver=580", "at most one"),
        ("here,driver=550", "takes no settings"),
    ],
)
def test_a_bad_machine_is_refused(typed, words):
    with pytest.raises(InputError) as caught:
        machines_named([typed], Variants(gpus=KNOWN))
    assert words in str(caught.value)


def test_a_driver_branch_counts_as_any_of_its_releases():
    assert parse_machine("a100,driver=450", KNOWN).has_driver("450.80.02")
    assert not parse_machine("a100,driver=450.51", KNOWN).has_driver("450.80.02")
    assert not parse_machine("a100,driver=575.57.08", KNOWN).has_driver("580")


@pytest.fixture
def nvidia_smi(tmp_path, monkeypatch):
    """Installs a stand-in for nvidia-smi that prints this and exits so."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(output, code=0):
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\nprintf '{output}'\nexit {code}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)

    return install


def test_here_has_each_architecture_once(nvidia_smi):
    nvidia_smi("8.0, 550.54.15, A100\\n8.0, 550.54.15, A100\\n7.5, 550.54.15, Tesla T4\\n")
    (machine,) = machines_named(["HERE"], Variants(gpus=KNOWN))
    assert [(gpu.title, gpu.arch) for gpu in machine.gpus] == [("A100", "80"), ("Tesla T4", "75")]
    assert machine.driver == "550.54.15"


def test_here_without_a_gpu(nvidia_smi, tmp_path):
    assert this_machine(KNOWN, tmp_path).gpus == ()
    nvidia_smi("No devices were found\\n", code=6)
    assert this_machine(KNOWN, tmp_path).gpus == ()


def test_a_broken_driver_is_not_taken_for_no_gpu(nvidia_smi):
    nvidia_smi("Failed to initialize NVML: Driver/library version mismatch\\n", code=18)
    with pytest.raises(InputError, match="version mismatch"):
        this_machine(KNOWN)


@pytest.mark.parametrize(
    ("visible", "titles"),
    [("1", ["H100"]), ("GPU-bb", ["H100"]), ("1,0", ["P400", "H100"]), ("", []), ("7,1", [])],
)
def test_here_has_only_the_gpus_that_cuda_shows(tmp_path, monkeypatch, visible, titles):
    """nvidia-smi is a stand-in, and there is no driver library to ask."""
    (tmp_path / "nvidia-smi").write_text(
        '#!/bin/sh\ncase "$1" in *=uuid) printf "GPU-aa11\\nGPU-bb22\\n";;\n'
        '*) printf "6.1, 580.65.06, P400\\n9.0, 580.65.06, H100\\n";; esac\n'
    )
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    monkeypatch.setattr("feedstock_gen.tools.machine._ask_driver", lambda: None)
    assert [gpu.title for gpu in this_machine(KNOWN, tmp_path).gpus] == titles
