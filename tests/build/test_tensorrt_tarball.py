"""recipes/tensorrt, on small stand-in tarballs in NVIDIA's layout with real ELF files."""

import json
import re
import subprocess
import tarfile

import pytest
import zstandard
from support import unpack

from feedstock_gen.channels.programs import environment_with
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.files import sha256_of


def stand_in_tarball(folder, version, suffix, *, builder_resource=True):
    major, minor, patch = map(int, version.split(".")[:3])
    root = folder / f"TensorRT-{version}"
    target = root / "targets/x86_64-linux-gnu"
    for name in ("lib", "bin"):
        (target / name).mkdir(parents=True)
        (root / name).symlink_to(f"targets/x86_64-linux-gnu/{name}")
    (root / "include").mkdir()
    for header in ("NvInfer", "NvInferVersion", "NvInferPlugin", "NvOnnxParser"):
        (root / f"include/{header}.h").write_text("#pragma once\n")

    def compile_to(path, *flags):
        code = f"int getInferLibVersion(void) {{ return {major * 10000 + minor * 100 + patch}; }}"
        tools = environment_with(["gcc_impl_linux-64 14.*"], Cache.at()) / "bin"
        compiler, linker = (tools / f"x86_64-conda-linux-gnu-{name}" for name in ("gcc", "ld"))
        command = [compiler, "-x", "c", "-", "-fPIC", "-c", "-o", folder / "code.o"]
        subprocess.run(command, input=code, text=True, check=True)
        subprocess.run([linker, folder / "code.o", "-o", path, *flags], check=True)

    full = f"{major}.{minor}.{patch}"
    for name in ("libnvinfer", "libnvinfer_plugin", "libnvonnxparser"):
        compile_to(target / f"lib/{name}.so.{full}", "-shared", f"-soname={name}.so.{major}")
        for link in (f"{name}.so", f"{name}.so.{major}"):
            (target / "lib" / link).symlink_to(f"{name}.so.{full}")
    if builder_resource:
        compile_to(target / f"lib/libnvinfer_builder_resource_sm90.so.{full}", "-shared")
        compile_to(target / f"lib/libnvinfer_builder_resource_win_sm90.so.{full}", "-shared")
    compile_to(target / "bin/trtexec", "--entry=getInferLibVersion")
    (target / "lib/libnvinfer_static.a").write_text("left out")

    path = folder / f"tensorrt.tar.{suffix}"
    with (
        zstandard.open(path, "wb") if suffix == "zst" else path.open("wb") as stream,
        tarfile.open(fileobj=stream, mode="w|" if suffix == "zst" else "w|gz") as archive,
    ):
        archive.add(root, root.name)
    return path, target / "lib"


def build(sandbox, version, tarball, **options):
    catalog = (sandbox.root / "variants/tensorrt.yaml").read_text()
    pattern = rf"(-{re.escape(version)}.Linux.x86_64\S*cuda-13\S*\s+sha256: )\w+"
    sandbox.write("variants/tensorrt.yaml", re.sub(pattern, rf"\g<1>{sha256_of(tarball)}", catalog))
    arguments = ("--variant=cuda130", f"--release={version}", f"--source=tensorrt={tarball}")
    return sandbox.run("build", "tensorrt", *arguments, "--accept-license", "--json", **options)


@pytest.mark.parametrize(("version", "suffix"), [("10.14.1.48", "gz"), ("11.1.0.106", "zst")])
@pytest.mark.long
def test_the_tarball_becomes_conda_forges_packages(sandbox, tmp_path, version, suffix):
    tarball, libraries = stand_in_tarball(tmp_path, version, suffix)
    (job,) = json.loads(build(sandbox, version, tarball).stdout)["jobs"]
    folders = {
        name: unpack(package["file"], tmp_path / name)
        for package in job["packages"]
        for name in [package["file"].rsplit("/")[-1].rsplit("-", 2)[0]]
    }
    assert folders.keys() == {
        *("libnvinfer", "libnvinfer-headers", "libnvinfer-devel", "tensorrt-tools"),
        *(
            "libnvinfer-plugin",
            "libnvinfer-plugin-devel",
            "libnvonnxparser",
            "libnvonnxparser-devel",
        ),
    }
    packaged = [file for folder in folders.values() for file in folder.glob("lib/*")]
    for_linux = [file.name for file in libraries.glob("*.so*") if "_win" not in file.name]
    assert sorted(file.name for file in packaged) == sorted(for_linux)
    depends = json.loads((folders["libnvinfer"] / "info/index.json").read_text())["depends"]
    assert {"cuda-cudart", "cuda-nvrtc"} <= set(depends)
    for file in (file for file in packaged if not file.is_symlink()):
        assert file.read_bytes() == (libraries / file.name).read_bytes()

    needs = json.loads((folders["libnvinfer-devel"] / "info/index.json").read_text())["depends"]
    assert {"cuda-cudart-dev", "cuda-crt-dev_linux-64"} <= set(needs)  # NvInfer.h includes theirs

    next_major = int(version[:2]) + 1
    for name, folder in folders.items():
        exports = folder / "info/run_exports.json"
        assert exports.exists() == name.endswith("-devel")
        if exports.exists():
            runtime = name.removesuffix("-devel")
            assert json.loads(exports.read_text())["weak"] == [
                f"{runtime} >={version},<{next_major}"
            ]

    # output/ now serves ONNX Runtime, which asks for these by conda-forge's names.
    sandbox.edit("recipes/onnxruntime/feedstock.yaml", "gb: 6, disk_gb: 30", "gb: 1, disk_gb: 1")
    selection = ("--variant=cuda130_tensorrt", f"--tensorrt={version}", "--python=3.12")
    (checked,) = sandbox.json("check", *selection, f"--source=onnxruntime={libraries}")["jobs"]
    assert {"name": "host requirements", "status": "passed", "detail": ""} in checked["checks"]


def test_libnvinfer_without_its_builder_resource_fails(sandbox, tmp_path):
    tarball, _ = stand_in_tarball(tmp_path, "10.14.1.48", "gz", builder_resource=False)
    assert "libnvinfer_builder_resource" in build(sandbox, "10.14.1.48", tarball, code=1).stderr
    assert not list(sandbox.root.glob("output/*/*.conda"))
