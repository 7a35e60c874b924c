"""Real packages for the checks to look at, whole and in parts."""

import os
from pathlib import Path

import pytest
from measured_models import save
from support import archive_checks, install
from tampering import CUDA_PROVIDER, Parts

from feedstock_gen.verify.models.query import Query


@pytest.fixture(scope="session")
def real(built):
    """real(NAME, VARIANT) is the file of a package of this project."""
    files = {}

    def package(name, variant):
        recipe = "--prebuilt" if name == "onnxruntime" else "example"
        if (recipe, variant) not in files:
            job = built(recipe, "--variant", variant, "--python", "3.12")
            files[recipe, variant] = [Path(each["file"]) for each in job["packages"]]
        return next(f for f in files[recipe, variant] if f.name.rsplit("-", 2)[0] == name)

    return package


@pytest.fixture(scope="session")
def parts(real, tmp_path_factory):
    """parts(NAME, VARIANT, **index) is a copy of it to change.

    ONNX Runtime's GPU package comes without its three large libraries, to keep the tests quick.
    """
    opened = {}

    def copy(name, variant, /, **index):
        if (name, variant) not in opened:
            capi = CUDA_PROVIDER.rpartition("/")[0]
            large = (CUDA_PROVIDER, f"{capi}/libonnxruntime.so", f"{capi}/onnxruntime_pybind11")
            folder = tmp_path_factory.mktemp("parts")
            left_out = large if "cuda" in variant else ()
            opened[name, variant] = Parts.of(real(name, variant), folder, left_out)
        return opened[name, variant].copy(**index)

    return copy


@pytest.fixture
def examine(project, tmp_path):
    """The archive checks of some parts, by name."""

    def checks(package, **options):
        return {c.name: c for c in archive_checks(project, package.pack(tmp_path, **options))}

    return checks


@pytest.fixture(scope="session")
def onnxruntime_prefix(real, tmp_path_factory):
    """An environment with the cpu package. Leave it as it is."""
    channel = real("onnxruntime", "cpu").parents[1]
    spec = f'onnxruntime[build="cpu_py312*", channel="{channel.as_uri()}"]'
    return install(tmp_path_factory.mktemp("onnxruntime") / "env", [channel], spec)


@pytest.fixture
def ask(project, tmp_path):
    """ask(MODEL, RELEASE) gives the JSON of a model's text or file, with its checks by name."""

    def answer(model, release=None, options=(), *, shapes=(), saves=False, **package):
        path = model if isinstance(model, Path) else save(model, tmp_path / "m.onnx")
        file = tmp_path / "providers.json" if saves else None
        query = Query(project, path, release, options, shapes=shapes, options_file=file)
        report = query.report(**package)
        return {**report.model, **{check.name: check for check in report.checks}}

    return answer


@pytest.fixture
def gpu_listing(tmp_path):
    """gpu_listing(TEXT) is an environment whose stand-in nvidia-smi says TEXT; no GPU works."""

    def environment(text):
        program = tmp_path / "stand-in" / "nvidia-smi"
        program.parent.mkdir()
        program.write_text(f"#!/bin/sh\necho {text}\n")
        program.chmod(0o755)
        return {"PATH": f"{program.parent}:{os.environ['PATH']}", "CUDA_VISIBLE_DEVICES": ""}

    return environment
