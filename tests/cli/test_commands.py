"""`matrix`, `catalog`, `check` and the command line's refusals."""

import json

import pytest
from support import Sandbox


def test_matrix_json_is_ready_for_github(sandbox):
    answer = sandbox.json("matrix")
    assert list(answer) == ["include"]
    assert sum(job["recipe"] == "onnxruntime" for job in answer["include"]) == 8
    for job in answer["include"]:
        assert (sandbox.root / job["config"]).is_file()
        assert job["runner"].endswith("-arm") == (job["platform"] == "linux-aarch64")


def test_matrix_why(sandbox):
    first = sandbox.json("matrix", "--why")["excluded"][0]
    assert (first["variant"], first["kind"]) == ("cpu_tensorrt", "incompatible")
    assert first["reason"] in sandbox.run("matrix", "--why").stdout


def test_the_project_is_found_upward_or_is_the_bundled_one(sandbox, tmp_path):
    sandbox.edit("variants/matrix.yaml", "[onnxruntime, example]", "example")
    assert len(sandbox.json("-C", "recipes/example/src", "matrix")["include"]) == 6
    outside = Sandbox(tmp_path)
    result = outside.run("matrix", "--json")
    assert len(json.loads(result.stdout)["include"]) == 14
    assert "the one bundled with feedstock-gen is used" in result.stderr
    assert "feedstock-gen init" in outside.run("render", code=2).stderr


def test_catalog_lists_only_what_serves_a_cuda(sandbox):
    table = sandbox.json("catalog", "tensorrt", "--cuda", "11.7")["tensorrt"]
    assert [release["version"] for release in table["releases"]] == [
        *("8.5.1.7", "8.5.2.2", "8.5.3.1", "8.6.0.12"),
        *("10.3.0.26", "10.8.0.43", "10.9.0.34"),
    ]
    assert table["range_unknown"] == ["10.13.0.35"]
    text = sandbox.run("catalog", "tensorrt", "--cuda", "11.7").stdout
    assert "Default for CUDA 11.7: 8.5.3" in text
    assert "TensorRT-8.5.3.1.Linux.x86_64-gnu.cuda-11.8.cudnn8.6.tar.gz" in text
    assert "11.6: 8.4.0" in sandbox.run("catalog", "tensorrt", "--cuda", "11.6").stdout


def test_catalog_says_what_is_unknown(sandbox):
    assert "unknown" in sandbox.run("catalog").stdout
    assert sandbox.json("catalog", "cuda", "--cuda", "13.5")["cuda"]["releases"][0]["glibc"] is None


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("catalog tensorrt --cuda 9.2", "no TensorRT release in the catalog is known to serve"),
        ("catalog tensort", "Perhaps you meant 'tensorrt'"),
        ("matrix onnxrutime", "Perhaps you meant 'onnxruntime'"),
        ("build", "needs --variant"),
        ("build --variant cuda130_tensort", "Perhaps you meant 'cuda130_tensorrt'"),
        ("build --variant cuda13", "ambiguous"),
        ("build --variant cuda139", "no CUDA 13.9"),
        ("build --variant cpu --platform linux-arch64", "Perhaps you meant 'linux-aarch64'"),
        ("build --variant cpu --release 1.3.0", "Perhaps you meant '1.31.0'"),
        ("build --variant cpu_tensorrt", "(incompatible)"),
        ("build --variant cuda129_tensorrt", "(policy)"),
        ("build --variant cuda129 --prebuilt", "--release 1.26.0"),
        ("build --variant cpu --prebuilt --python none --release 1.20.1", "from 1.21.0 to 1.32.0"),
        ("build --variant cpu --arch 90", "compiles no GPU code"),
        ("build --variant cuda130 --tensorrt 10.14", "does not use tensorrt"),
        ("build --variant cpu --source onxruntime=.", "Perhaps you meant 'onnxruntime'"),
        ("build --variant cpu --channel ./nowhere", "is not indexed"),
        ("build --variant cpu --channel ~nobody9/c", "is not indexed"),
        ("check example --channel conda-forge::x", "is not a channel"),
        ("build example --variant cpu --prebuilt", "no sibling"),
        ("build tensorrt --variant cuda130", "docs.nvidia.com"),
    ],
)
def test_bad_input_exits_2_with_what_to_do(sandbox, arguments, expected):
    result = sandbox.run(*arguments.split(), code=2)
    assert expected in result.stderr
    assert result.stdout == ""


def test_dry_run_touches_nothing(sandbox, tmp_path):
    before = sandbox.snapshot()
    arguments = ("build", "--variant", "cuda130_tensorrt", "--prebuilt", "--python", "3.12")
    result = sandbox.run(*arguments, "--dry-run", "--cache-dir", tmp_path / "cache")
    assert "onnxruntime-1.32.0-cuda130_tensorrt_py312_h*_201" in result.stdout
    assert sandbox.snapshot() == before
    assert not (tmp_path / "cache").exists()


def test_a_password_is_not_shown_whatever_the_user_name(sandbox):
    channel = "https://me@example.org:SEKRET@example.org/c"
    result = sandbox.run("build", "--variant=cpu", "--dry-run", "--channel", channel)
    assert ", https://example.org/c, " in result.stdout


def test_the_nccl_axis_asks_for_the_nccl_package(sandbox):
    sandbox.write("empty/noarch/repodata.json", "{}")
    sandbox.edit("variants/matrix.yaml", "[conda-forge]", "./empty")
    arguments = ("--release=1.21.0", "--variant=cuda129_nccl", "--python=none")
    sources = ("--source=onnxruntime=empty", "--source=safeint=empty")
    (job,) = sandbox.json("check", *arguments, *sources, code=1)["jobs"]
    assert checks_of(job)["plan"]["status"] == "passed"
    assert "'nccl >=2'" in checks_of(job)["host requirements"]["detail"]
    assert "build nccl --variant cuda129" in checks_of(job)["host requirements"]["remedy"]


def checks_of(job):
    return {check["name"]: check for check in job["checks"]}


def test_check_passes_what_can_be_built(sandbox):
    jobs = sandbox.json("check", "example", "--platform", "linux-64", "--python", "3.12")["jobs"]
    assert [job["variant"] for job in jobs] == ["cpu", "cuda129", "cuda130"]
    assert {check["status"] for job in jobs for check in job["checks"]} == {"passed"}


def test_check_answers_a_missing_tensorrt_with_the_command_that_builds_it(sandbox):
    sandbox.write("empty/noarch/repodata.json", "{}")
    sandbox.edit("variants/matrix.yaml", "[conda-forge]", "./empty")
    arguments = (
        "--variant",
        "cuda130_tensorrt",
        "--variant",
        "cpu",
        "--source",
        "onnxruntime=empty",
    )
    tensorrt, cpu = sandbox.json("check", *arguments, code=1)["jobs"]
    host = checks_of(tensorrt)["host requirements"]
    assert "libnvinfer-devel" in host["detail"]
    assert (
        "build tensorrt --variant cuda130 --release 11.1.0.106 --accept-license" in host["remedy"]
    )
    assert checks_of(cpu)["build requirements"]["status"] == "failed"


def test_check_finds_a_recipe_that_cannot_be_rendered_a_missing_source_and_a_small_machine(sandbox):
    sandbox.add_tiny_recipe(
        tests="about:\n  summary: ${{ env.get('NOT_SET_ANYWHERE') }}\n",
        feedstock="costs: {disk_gb: 900000, memory_per_compiler_gb: 900000}\n"
        f"releases: {{'1': {{sources: {{data: {{file: data.tar, sha256: {'a' * 64}}}}}}}}}",
    )
    (job,) = sandbox.json("check", "tiny", "--variant", "cpu", code=1)["jobs"]
    failed = {name for name, check in checks_of(job).items() if check["status"] == "failed"}
    assert failed == {"plan", "sources", "disk", "memory"}


def test_version_completion_and_no_colour_in_a_pipe(sandbox):
    assert sandbox.run("--version").stdout.startswith("feedstock-gen 0.")
    words = {"COMP_WORDS": "feedstock-gen bu", "COMP_CWORD": "1"}
    completed = sandbox.run(env=words | {"_FEEDSTOCK_GEN_COMPLETE": "complete_bash"})
    assert completed.stdout.split() == ["build", "bump"]
    assert "\x1b" not in sandbox.run("matrix", "nope", code=2).stderr
