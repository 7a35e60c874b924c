"""Each check of the archive passes a real package, and fails it when broken in that one way."""

import bz2

import pytest
from support import archive_checks
from tampering import CAPI, CUDA_PROVIDER, LIBRARY, TENSORRT_PROVIDER, by_name, failures, tar_of

from feedstock_gen.model.errors import InputError
from feedstock_gen.model.naming import read_build_string
from feedstock_gen.verify.registry import REGISTRY

TENSORRT = ("onnxruntime", "cuda130_tensorrt")


@pytest.fixture
def cuda(parts):
    return parts("example-cpp", "cuda130")


@pytest.fixture
def only_failure(examine):
    def detail(package, name, **options):
        found = failures(examine(package, **options).values())
        assert list(found) == [name]
        return found[name]

    return detail


@pytest.mark.parametrize(
    ("build", "name"),
    [
        ("cuda130_tensorrt_slim_py312_h9d28d0b_200", "cuda130_tensorrt_slim"),
        ("py314hed3df5e_202_cuda129", "cuda129"),
        ("py312hadc37f1_200_cuda", "cuda"),
        ("py311hf017ac3_3_cpu", "cpu"),
        ("cuda120py311h1234567_200", "cuda120"),
        ("cuda92_h1234567_0", "cuda92"),
        ("py37he8cb6d3_1", "unmarked"),
    ],
)
def test_markers_are_read_before_or_after_the_hash(project, build, name):
    assert read_build_string(build, project.variants.markers_of()).name == name


@pytest.mark.parametrize(
    "package",
    [("example", "cuda130"), ("example-cpp", "cpu"), ("onnxruntime", "cpu"), TENSORRT],
    ids="-".join,
)
def test_our_packages_pass(project, real, package):
    checks = archive_checks(project, real(*package))
    assert failures(checks) == {}
    passed = {check.name for check in checks if check.status == "passed"}
    assert passed >= {"files", "libraries", "platform", "glibc", "cuda dependency"}
    assert ("architectures" in passed) == ("sonames" in passed) == (package[1] != "cpu")
    assert ("shared linking" in passed) == (package == TENSORRT)


def test_a_tar_bz2_gets_the_same_answers(project, cuda, examine, tmp_path):
    path = tmp_path / f"{cuda.stem}.tar.bz2"
    path.write_bytes(bz2.compress(tar_of(cuda.files | cuda.info())))
    assert archive_checks(project, path) == list(examine(cuda).values())


def test_a_changed_a_missing_and_an_unlisted_file(cuda, only_failure):
    listed = cuda.files | {"share/gone": b""}
    cuda.replace("include/example.h", b"saxpy_cpu", b"saxpy_xxx").files["share/new"] = b""
    assert sorted(only_failure(cuda, "files", listed=listed).splitlines()) == [
        "include/example.h differs from its entry in paths.json",
        "share/gone is missing",
        "share/new is not in paths.json",
    ]


def test_a_file_name_that_claims_another_variant(project, parts, tmp_path):
    path = parts("example-cpp", "cpu").pack(tmp_path)
    renamed = path.rename(path.with_name(path.name.replace("cpu", "cuda130")))
    assert (
        "says that it is example-cpp-1.0.0-cpu_"
        in failures(archive_checks(project, renamed))["files"]
    )


def test_a_missing_provider_library(parts, examine):
    package = parts(*TENSORRT)
    assert "providers_tensorrt.so" not in examine(package)["libraries"].detail
    del package.files[TENSORRT_PROVIDER]
    check = examine(package)["libraries"]
    assert check.status == "failed"
    assert "libonnxruntime_providers_tensorrt.so is missing" in check.detail


def test_a_cpu_build_under_a_cuda_name_in_anyones_style(parts, examine):
    package = parts("onnxruntime", "cpu", build="py312h0000000_200_cuda")
    package.about = {}
    found = failures(examine(package).values())
    assert "libonnxruntime_providers_cuda.so is missing" in found["libraries"]


def test_a_plain_cuda_package_with_the_tensorrt_provider(parts, examine):
    assert examine(parts(*TENSORRT))["other accelerators"].status == "passed"
    check = examine(parts(*TENSORRT, build="cuda130_py312_h0000000_200"))["other accelerators"]
    assert check.status == "failed"
    assert "belongs to tensorrt" in check.detail and "needs libnvinfer.so.10" in check.detail


def test_a_cpu_package_with_gpu_code(parts, cuda, examine):
    package = parts("example-cpp", "cpu")
    package.files[LIBRARY] = cuda.files[LIBRARY]
    found = failures(examine(package).values())
    assert "libexample.so holds GPU code" in found["other accelerators"]


def test_a_library_for_the_other_platform(cuda, only_failure):
    cuda.poke(LIBRARY, 18, "<H", 183)
    assert f"{LIBRARY} is for linux-aarch64" in only_failure(cuda, "platform")


def test_a_damaged_library(cuda, only_failure):
    cuda.files["lib/libhalf.so"] = cuda.files[LIBRARY][:4000]
    assert "damaged" in only_failure(cuda, "platform")


def test_an_executable_stack(cuda, only_failure):
    assert "libexample.so" in only_failure(cuda.make_stack_executable(LIBRARY), "executable stack")


def test_a_build_path_in_the_rpath(cuda, only_failure):
    cuda.replace(LIBRARY, b"$ORIGIN/", b"/build/x")
    assert "looks for libraries in /build/x" in only_failure(cuda, "search paths")


def test_a_glibc_symbol_newer_than_declared(cuda, only_failure):
    cuda.replace(LIBRARY, b"GLIBC_2.2.5", b"GLIBC_2.34")
    assert "needs glibc 2.34; __glibc says 2.28" in only_failure(cuda, "glibc")


def test_a_soname_of_another_cuda(cuda, only_failure):
    cuda.replace(LIBRARY, b"libcudart.so.13", b"libcudart.so.12")
    assert "libcudart.so.12, which is of CUDA 12" in only_failure(cuda, "sonames")


def test_a_soname_with_no_dependency(cuda, only_failure):
    assert "does not depend on cuda-cudart" in only_failure(cuda.depend("cuda-cudart"), "sonames")


@pytest.mark.parametrize(
    ("name", "spec", "words"),
    [
        ("libnvinfer", "libnvinfer >=11,<12", "libnvinfer.so.10, which its dependency"),
        ("libnvinfer", "libnvinfer >=10", "libnvinfer.so.10, and its dependency"),
        ("cudnn", "cudnn 8.*", "libcudnn.so.9, which its dependency"),
        ("libcufft", None, "loads libcufft, and the package does not depend on libcufft"),
    ],
)
def test_a_dependency_that_does_not_give_the_soname(parts, examine, name, spec, words):
    assert examine(parts(*TENSORRT))["sonames"].status == "passed"
    assert words in failures(examine(parts(*TENSORRT).depend(name, spec)).values())["sonames"]


def test_a_gpu_package_without_the_cuda_dependency(cuda, only_failure):
    assert "does not depend on __cuda" in only_failure(cuda.depend("__cuda"), "cuda dependency")


def test_a_cuda_version_that_contradicts_the_marker(cuda, only_failure):
    cuda.depend("cuda-version", "cuda-version >=12.9,<13")
    assert "its marker says CUDA 13.0" in only_failure(cuda, "cuda dependency")


def test_a_parser_that_is_not_shared(parts, examine):
    package = parts(*TENSORRT).replace(TENSORRT_PROVIDER, b"libnvonnxparser.so.10", b"libm.so.6")
    assert "does not link libnvonnxparser" in failures(examine(package).values())["shared linking"]


def test_the_architectures_are_read_from_the_binary(cuda, examine):
    detail = examine(cuda)["architectures"].detail
    assert detail.startswith("machine code: 75 80 86 89 90 100 110 120; PTX: 120 ")


@pytest.mark.long
def test_the_ptx_of_a_separable_compilation_counts(sandbox, project):
    """ONNX Runtime's CUDA provider is compiled this way under CUDA 12.8 and later."""
    language = "enable_language(CUDA)\n"
    separable = f"{language}set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)\n"
    sandbox.edit("recipes/example/src/CMakeLists.txt", language, separable)
    options = ("--variant=cuda130", "--python=none", "--arch=80")
    (job,) = sandbox.json("build", "example", *options)["jobs"]
    checks = archive_checks(project, sandbox.root / job["packages"][0]["file"])
    (check,) = (check for check in checks if check.name == "architectures")
    assert check.detail == "machine code: 80; PTX: 80 (as promised)"
    file = sandbox.root / job["packages"][0]["file"]
    (report,) = sandbox.json("verify", file, "--archive-only", "--for", "h100")["packages"]
    assert "PTX for 80" in by_name(report)["runs on"]["detail"]
    assert "it needs driver 580.65.06" in by_name(report)["runs on"]["detail"]


@pytest.mark.parametrize(
    ("promised", "words"), [("87-real 120", "machine code for 87"), ("90", "PTX for 90")]
)
def test_a_promised_architecture_that_is_not_there(cuda, only_failure, promised, words):
    cuda.about["extra"]["feedstock_gen_gpu_archs"] = promised
    assert f"lacks {words} " in only_failure(cuda, "architectures")


def test_a_gpu_package_with_no_gpu_code(parts, cuda, only_failure):
    cuda.files[LIBRARY] = parts("example-cpp", "cpu").files[LIBRARY]
    assert "holds no GPU code" in only_failure(cuda, "architectures")


def test_a_package_that_no_recipe_knows_gets_the_generic_checks(parts, examine):
    checks = examine(parts("example-cpp", "cuda130", name="stranger").depend("__cuda"))
    assert checks["libraries"].status == "skipped"
    assert checks["sonames"].status == checks["architectures"].status == "passed"
    assert list(failures(checks.values())) == ["cuda dependency"]


def test_a_waiver_covers_only_its_files_and_its_own_recipes_packages(parts, examine):
    module = f"{CAPI}/onnxruntime_pybind11_state.so"
    package = parts(*TENSORRT, version="1.16.3")
    package.files[module] = package.files[CUDA_PROVIDER] = package.files[TENSORRT_PROVIDER]
    check = examine(package.make_stack_executable(module))["executable stack"]
    assert check.status == "waived" and "Microsoft's binary" in check.detail

    anyones, newer = package.copy(), package.copy(version="1.30.0")
    anyones.about = {}
    for other in (anyones, newer, package.make_stack_executable(CUDA_PROVIDER)):
        assert examine(other)["executable stack"].status == "failed"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("markers: cuda, kernels", "markers: cdua, kernels", "unknown axis 'cdua'"),
        ("markers: cuda, kernels", "packages: exmaple, kernels", "no output 'exmaple'"),
        ("run_on_gpu.sh", "run.sh", "no script verify/run.sh"),
    ],
)
def test_a_mistyped_promise_is_an_error(sandbox, real, old, new, words):
    sandbox.edit("recipes/example/feedstock.yaml", old, new)
    with pytest.raises(InputError, match=words):
        archive_checks(sandbox.load(), real("example", "cuda130"))


def test_each_check_of_the_registry_reports_under_its_id(project, real):
    checks = archive_checks(project, real("example-cpp", "cpu"))
    assert [check.name for check in checks] == [entry.name for entry in REGISTRY]
