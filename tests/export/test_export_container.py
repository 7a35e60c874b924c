"""`export container`. The slow tests build images, as root, with buildah and debootstrap."""

import os
import shutil
import subprocess

import pytest
from channel_support import make_package
from fleets import FleetBench
from ship_support import HOSTILE, copy_packages
from support import REPOSITORY

from feedstock_gen.channels import indexing


def _export(sandbox, *arguments):
    result = sandbox.run("export", "container", *arguments, "--to", "image")
    _, install, final = (sandbox.root / "image/Dockerfile").read_text().split("\nFROM ")
    return install, final, result


def test_the_context_has_the_variants_local_packages(sandbox, example):
    module, library = copy_packages(example, sandbox.root / "built")
    sandbox.run("publish", "--output-dir", "built", "--to", "output")

    def taken():
        return sorted(path.name for path in sandbox.root.glob("image/channel/*/*.conda"))

    install, final, _ = _export(sandbox, "example", "--variant", "cpu", "--devel")
    assert taken() == [module.name, library.name]
    assert "'gxx 14.*'" in install

    install, final, _ = _export(sandbox, "example", "--variant", "cpu", "--base", "ubuntu:24.04")
    assert taken() == [module.name]
    assert "'example ==1.0.0 cpu_py312_h" in install
    assert "ARG BASE_IMAGE=ubuntu:24.04\n" in (sandbox.root / "image/Dockerfile").read_text()
    assert "NVIDIA" not in final
    assert os.access(sandbox.root / "image/installer/micromamba", os.X_OK)


def test_an_image_for_a_machine_of_the_fleet_installs_from_a_lock(tmp_path):
    fleet = FleetBench.create(tmp_path / "project")
    fleet.call("build", "--for=fleet")
    command = ("export", "container", "--for=serving", "--to", fleet.root / "image")
    assert "absent" in fleet.call(*command, "--with=absent", code=2).said
    fleet.call(*command, "--with=web")
    assert "--file /context/conda.lock" in (fleet.root / "image/Dockerfile").read_text()
    # As the Dockerfile does it, but with the context where it lies, and with no channel to ask.
    lock = (fleet.root / "image/conda.lock").read_text().replace("/context", f"{fleet.root}/image")
    fleet.write("here.lock", lock)
    for folder in ("output", "base"):
        shutil.rmtree(fleet.root / folder)
    create = ["image/installer/micromamba", "create", "--yes", "--no-rc", "--file=here.lock"]
    create += ["--prefix", fleet.root / "env", "--root-prefix", tmp_path / "mamba"]
    subprocess.run(create, cwd=fleet.root, check=True)
    assert (fleet.root / "env/share/a").read_text() == "2.0 12.9\n"
    assert (fleet.root / "env/share/web").exists()


def test_a_cuda_image_of_a_remote_channel(sandbox):
    channel = "https://user:hunter2@example.invalid/a&b;c"
    install, final, result = _export(sandbox, "--variant", "cuda130_tensorrt", "--channel", channel)
    assert "--channel 'https://example.invalid/a&b;c'" in install
    assert "'onnxruntime ==1.31.0 cuda130_tensorrt_py*_h*_201'" in install
    assert "ORT_DISABLE_TELEMETRY=1" in final
    assert "type=secret" in install
    assert "CONDA_OVERRIDE_CUDA=13.0" in install
    assert "CONDA_OVERRIDE_CUDA" not in final
    assert 'NVIDIA_REQUIRE_CUDA="cuda>=13.0"' in final
    assert "NVIDIA_DRIVER_CAPABILITIES=compute,utility" in final
    assert "no local channel has" in result.stderr
    assert "hunter2" not in result.stdout + result.stderr
    assert not any(b"hunter2" in content for content in sandbox.snapshot().values())


def test_a_package_that_cannot_be_installed_is_named(sandbox):
    sandbox.add_tiny_recipe()
    sandbox.edit("variants/matrix.yaml", "[conda-forge]", "[./output]")
    package = make_package(
        sandbox.root / "output", "tiny", build="cpu_h1234567_0", depends=["gone"]
    )
    indexing.index(sandbox.root / "output")
    warnings = _export(sandbox, "tiny", "--variant", "cpu")[2].stderr
    assert f"{package.name}: it cannot be installed, since no channel has 'gone'" in warnings


def test_an_address_with_a_space_is_refused_with_the_right_form(sandbox):
    channel = "--channel=https://user:hunter2@example.invalid/a b"
    result = sandbox.run("export", "container", "--variant=cpu", channel, "--to=image", code=2)
    assert "[USER:PASSWORD@]HOST" in result.stderr
    assert "hunter2" not in result.stderr


@pytest.mark.parametrize("text", [*HOSTILE, "../up"])
def test_hostile_text_is_refused(sandbox, text):
    for option in ("--base", "--channel"):
        sandbox.run("export", "container", "--variant=cpu", option, text, "--to=image", code=2)
    assert not (sandbox.root / "image").exists()


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    """images(context) builds one, and gives a function that runs a script in it."""
    if os.geteuid() or not (shutil.which("buildah") and shutil.which("debootstrap")):
        pytest.skip("needs root, buildah and debootstrap")
    folder = tmp_path_factory.mktemp("images")

    def run(*command):
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
        return result.stdout.strip()

    def buildah(*words):
        storage = [f"--root={folder}/root", f"--runroot={folder}/run", "--storage-driver=vfs"]
        return run("buildah", *storage, *words)

    run("debootstrap", "--variant=minbase", "bookworm", folder / "base")
    base = buildah("from", "scratch")
    buildah("add", base, folder / "base", "/")
    buildah("commit", base, "localhost/base")

    def build(context, *options):
        options += ("--isolation=chroot", "--pull-never", "--build-arg=BASE_IMAGE=localhost/base")
        buildah("bud", *options, "--tag=localhost/image", context)
        container = buildah("from", "--pull-never", "localhost/image")
        return lambda script: buildah("run", "--isolation=chroot", container, "sh", "-ec", script)

    yield build
    shutil.rmtree(folder)


@pytest.mark.slow
def test_the_prebuilt_cpu_image_runs_a_model(sandbox, built, images):
    built("--prebuilt", "--variant", "cpu", "--python", "3.12")
    _export(sandbox, "--prebuilt", "--variant=cpu", "--python=3.12", "--output-dir", built.channel)
    inside = images(sandbox.root / "image")
    model = (REPOSITORY / "recipes/onnxruntime-prebuilt/tests/run_model.py").read_text()
    assert inside(f"python - <<'END'\n{model}END") == "right output from 1.32.0"
    assert inside("id -un") == "app"
    assert inside("ls -d /context /opt/env/include /opt/env/pkgs /opt/env/bin/*gcc || true") == ""


@pytest.mark.slow
def test_a_cuda_image_drops_development_packages_but_not_their_links(sandbox, built, images):
    sandbox.edit(
        "recipes/example/recipe.in.yaml", "      run:\n", "      run:\n        - cuda-cudart-dev\n"
    )
    sandbox.run("build", "example", "--variant=cuda130", "--python=3.12", "--arch=90")
    _export(sandbox, "example", "--variant=cuda130")
    inside = images(sandbox.root / "image")
    packages = inside("python -c 'import example'; ls /opt/env/conda-meta")
    assert "cuda-cudart-13" in packages
    assert "-dev" not in packages
    assert inside("find /opt/env -name cuda_runtime.h") == ""
    assert inside("test -f /opt/env/lib/libcudart.so; echo $NVIDIA_VISIBLE_DEVICES") == "all"


@pytest.mark.slow
def test_the_devel_image_compiles_against_the_library(sandbox, example, built, images):
    _export(sandbox, "example", "--variant=cpu", "--devel", "--output-dir", built.channel)
    inside = images(sandbox.root / "image")
    source = (REPOSITORY / "recipes/example/src/main.cpp").read_text()
    compile_it = "g++ -I$CONDA_PREFIX/include main.cpp -L$CONDA_PREFIX/lib -lexample"
    assert inside(
        f"cat >main.cpp <<'END'\n{source}END\n{compile_it}; ./a.out cpu; echo ran"
    ).endswith("ran")
