"""A promise may be kept by an exactly pinned sibling, as in conda-forge's onnxruntime."""

import pytest
from handmade import GPU, install_conda, library, package
from support import Sandbox

from feedstock_gen.channels import indexing
from feedstock_gen.channels.solver import Solver
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.machine import machines_named
from feedstock_gen.verify.driver import Settings, examine_prefix, verify_files

BUILD = "h0000000_200_cuda130"
PIN = f"onnxruntime-cpp ==1.21.0 {BUILD}"
PROVIDER = "lib/libonnxruntime_providers_cuda.so"
NEED_THE_PROVIDER = ("libraries", "architectures", "gpus", "runs on")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The binaries are stand-ins, with the names of ONNX Runtime's."""
    folder = tmp_path_factory.mktemp("libraries")
    names = ("libonnxruntime.so", "libonnxruntime_providers_shared.so")
    found = {f"lib/{name}": library(folder, name) for name in names}
    return found | {PROVIDER: library(folder, PROVIDER[4:], gpu_code=["sm_80"])}


@pytest.fixture
def cpp(files):
    return package(dict(files), "onnxruntime-cpp", BUILD, version="1.21.0")


@pytest.fixture
def python(files):
    """python(*DEPENDS) is the package that holds only the Python module."""
    module = {"lib/onnxruntime_pybind11_state.so": files["lib/libonnxruntime.so"]}

    def made(*depends, base=GPU, build=f"py312{BUILD}", version="1.21.0"):
        return package(module, "onnxruntime", build, [*base, *depends], version=version)

    return made


@pytest.fixture
def verify(project):
    """verify(*TARGETS) gives the checks of `onnxruntime`, by name."""

    def checks(*targets, prefix=None, machine="a100", **options):
        options = {"archive_only": not prefix} | options
        machines = machines_named([machine], project.variants)
        settings = Settings(project, Cache.at(), machines=machines, **options)
        reports = examine_prefix(settings, prefix)[0] if prefix else verify_files(settings, targets)
        (report,) = (each for each in reports if "/onnxruntime-1." in each.file)
        return {check.name: check for check in report.checks}

    return checks


def statuses(checks, names=NEED_THE_PROVIDER):
    return {checks[name].status for name in names}


def indexed(channel, *packages):
    for each in (*packages, package(None, "cuda-version", "0", [], version="13.0")):
        each.pack(channel)
    indexing.index(channel)
    return channel


@pytest.mark.parametrize(
    "pin", [PIN, f"onnxruntime-cpp 1.21.0 {BUILD}", f"onnxruntime-cpp=1.21.0={BUILD}"]
)
def test_in_a_folder_and_beside_one_file(verify, python, cpp, tmp_path, pin):
    cpp.pack(tmp_path)
    for target in (python(pin).pack(tmp_path), tmp_path):
        checks = verify(target)
        assert statuses(checks) == {"passed"}
        assert cpp.stem in checks["libraries"].detail


@pytest.mark.parametrize(
    "pin",
    [
        "onnxruntime-cpp",
        "onnxruntime-cpp ==1.21.0",
        "onnxruntime-cpp ==1.21.0 *_cuda130",
        f"onnxruntime-cpp >=1.21.0 {BUILD}",
        f"onnxruntime-cpp 1.21.* {BUILD}",
        "stranger ==2.0 h0_0",
    ],
)
def test_any_other_dependency_keeps_nothing(verify, python, cpp, tmp_path, pin):
    cpp.pack(tmp_path)
    checks = verify(python(pin).copy(constrains=[PIN]).pack(tmp_path))
    assert checks["libraries"].status == "failed"


def test_the_pinned_build_lacks_the_file_and_another_has_it(verify, python, cpp, tmp_path):
    cpp.copy(build="h1111111_200_cuda130").pack(tmp_path)
    cpp.copy(subdir="linux-aarch64").pack(tmp_path)
    del cpp.files[PROVIDER]
    cpp.pack(tmp_path)
    python(PIN).pack(tmp_path)
    found = verify(tmp_path)["libraries"]
    assert (found.status, found.detail.split()[0]) == ("failed", PROVIDER[4:])


def test_what_needs_an_unseen_sibling_is_skipped(verify, python, tmp_path):
    checks = verify(python(PIN).pack(tmp_path))
    for name in (*NEED_THE_PROVIDER, "sonames"):
        assert (checks[name].status, checks[name].applies) == ("skipped", True)
        assert PIN in checks[name].detail
    assert checks["cuda dependency"].status == "passed"


def test_a_chain_of_pins_with_a_circle(verify, python, cpp, tmp_path):
    middle = "onnxruntime-core ==1.21.0 h0_0"
    package(None, "onnxruntime-core", "h0_0", [middle, PIN], version="1.21.0").pack(tmp_path)
    cpp.pack(tmp_path)
    assert statuses(verify(python(middle).pack(tmp_path))) == {"passed"}


def test_the_siblings_gpu_code_is_judged(verify, python, cpp, tmp_path):
    cpp.about = {"extra": {"feedstock_gen_gpu_archs": "80-real 90-real"}}
    cpp.pack(tmp_path)
    checks = verify(python(PIN).pack(tmp_path), machine="h100")
    assert "lacks machine code for 90" in checks["architectures"].detail
    assert statuses(checks, ["architectures", "runs on"]) == {"failed"}


def test_the_sibling_declares_what_its_file_loads(verify, python, cpp, tmp_path):
    file = python(PIN.replace("1.21", "1.30"), version="1.30.0").pack(tmp_path)
    cpp.copy(version="1.30.0").pack(tmp_path)
    assert "loads libcudnn.so.9, and the package does not" in verify(file)["sonames"].detail
    loaded = ["libcudnn >=9,<10", "libcufft", "cuda-nvrtc"]
    cpp.copy(version="1.30.0", depends=[*GPU, *loaded]).pack(tmp_path)
    assert verify(file)["sonames"].status == "passed"


def test_the_siblings_file_must_link_what_is_promised(verify, python, cpp, tmp_path):
    cpp.pack(tmp_path)
    checks = verify(python(PIN, build="cuda130_nccl_py312_h0000000_200").pack(tmp_path))
    assert "does not link libnccl" in checks["shared linking"].detail


def test_the_sibling_may_require_the_driver(verify, python, cpp, tmp_path):
    file = python(PIN, base=GPU[1:]).pack(tmp_path)
    assert verify(file)["cuda dependency"].status == "skipped"
    cpp.pack(tmp_path)
    assert verify(file)["cuda dependency"].status == "passed"
    cpp.depend("__cuda").pack(tmp_path)
    assert verify(file)["cuda dependency"].status == "failed"


def test_a_remote_sibling_is_fetched_and_loaded(verify, python, cpp, server, tmp_path):
    file = python(PIN).pack(tmp_path / "alone")
    remote = indexed(tmp_path / "remote", cpp)
    for each in (*remote.glob("*/repodata.json"), *remote.glob("*/*.conda")):
        server.files[f"/{each.relative_to(tmp_path)}"] = each.read_bytes()
    options = {"archive_only": False, "solver": Solver([f"{server.url}/remote"])}
    assert verify(file, install=False, **options)["libraries"].status == "skipped"
    checks = verify(file, **options)
    assert statuses(checks, [*NEED_THE_PROVIDER, "loading"]) == {"passed"}
    assert PROVIDER[4:] in checks["loading"].detail


def test_in_an_environment(verify, python, cpp, tmp_path):
    prefix = install_conda(tmp_path / "env", python(PIN))
    assert verify(prefix=prefix)["libraries"].status == "failed"
    install_conda(prefix, cpp)
    assert statuses(verify(prefix=prefix), [*NEED_THE_PROVIDER, "loading"]) == {"passed"}
    code = "int gone(void); int f(void) { return gone(); }"
    cpp.files[PROVIDER] = library(tmp_path, PROVIDER[4:], code=code, gpu_code=["sm_80"])
    assert "undefined symbols: gone" in verify(prefix=install_conda(prefix, cpp))["loading"].detail


RECIPE = """\
recipe: {name: parts, version: "1.0"}
outputs:
  - package: {name: libparts}
    build:
      script: [mkdir -p $PREFIX/lib, cp $RECIPE_DIR/libparts.so $PREFIX/lib]
  - package: {name: parts}
    build:
      script: [mkdir -p $PREFIX/share, touch $PREFIX/share/parts]
    requirements:
      run: ["${{ pin_subpackage('libparts', exact=True) }}"]
"""


def test_build_and_publish_take_the_siblings_file(tmp_path):
    feedstock = Sandbox(tmp_path / "feedstock")
    channel = indexed(tmp_path / "base").as_uri()
    feedstock.write(".ci_support/linux_64_.yaml", f"channel_sources: ['{channel}']\n")
    feedstock.write("recipe/recipe.yaml", RECIPE)
    feedstock.write("recipe/feedstock.yaml", "promises: {libraries: [{file: libparts.so}]}\n")
    library(feedstock.root / "recipe", "libparts.so")
    (job,) = feedstock.json("build", "--variant", "cpu")["jobs"]
    checks = [c for each in job["packages"] for c in each["checks"] if c["name"] == "libraries"]
    assert [check["status"] for check in checks] == ["passed", "passed"]
    feedstock.run("publish", "--to", tmp_path / "published")

    feedstock.edit("recipe/recipe.yaml", "exact=True", "upper_bound='x'")
    said = feedstock.run("build", "--variant", "cpu", code=1).stderr
    assert "libparts.so is missing" in said
