"""In an existing feedstock, --for chooses among its own jobs."""

import json
from itertools import product

import pytest
from handmade import package
from support import Sandbox
from typer.testing import CliRunner

from feedstock_gen.channels import indexing
from feedstock_gen.cli import app

RECIPE = """\
context:
  tag: ${{ "cpu" if cuda_compiler_version == "None" else
    "cuda" ~ (cuda_compiler_version | replace(".", "")) }}
package: {name: %(name)s, version: "1.0"}
build:
  string: ${{ tag }}_h${{ hash }}_0
  script: [mkdir -p $PREFIX/share, touch $PREFIX/share/%(name)s]
  %(build)s
requirements:
  host: [%(host)s]
  run:
    - if: cuda_compiler_version != "None"
      then: [__cuda, "cuda-version ${{ cuda_compiler_version }}.*", %(run)s]
"""
ARM_VARIANT = '"arm-variant * ${{ arm_variant_type }}"'
BLAS = '"blas * ${{ blas_impl }}"'
PYTHONS = ("3.9.* *_cpython", "3.12.* *_cpython", "3.14.* *_cp314t")


def job(cuda, **keys):
    return {"target_platform": "linux-64", "cuda_compiler_version": cuda, **keys}


def arm(cuda, kind="sbsa", **keys):
    return job(cuda, target_platform="linux-aarch64", arm_variant_type=kind, **keys)


CUDAS = [job("None"), job("12.9"), job("13.0")]
ARMS = [arm("None"), arm("12.9"), arm("12.9", "tegra"), arm("13.0")]


class Feedstock(Sandbox):
    def having(self, jobs, name="tool", build="", host="", run=""):
        self.write("recipe/recipe.yaml", RECIPE % locals())
        for number, keys in enumerate(jobs):
            keys = {"channel_sources": (self.root / "base").as_uri(), **keys}
            self.write(f".ci_support/linux_{number}.yaml", json.dumps({k: [keys[k]] for k in keys}))
        return self

    def call(self, *arguments, code=0):
        arguments = ["-C", *map(str, (self.root, *arguments))]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    def plan(self, machine, *options):
        return json.loads(
            self.call("build", "--for", machine, *options, "--dry-run", "--json").stdout
        )

    def gets(self, machine, *options):
        return " ".join(each["variant"] for each in self.plan(machine, *options)["jobs"])

    def refusal(self, machine, *options):
        return self.run("build", "--for", machine, *options, "--dry-run", code=2).stderr


@pytest.fixture
def feedstock(tmp_path):
    """Its only channel has stand-ins for cuda-version and arm-variant."""
    base, noarch = tmp_path / "base", {"subdir": "noarch", "noarch": "generic"}
    for version in ("12.9", "13.0"):
        fields = {"version": version, "constrains": [f"__cuda >={version[:2]}"]}
        package(None, "cuda-version", "0", [], **fields, **noarch).pack(base)
    package(None, "arm-variant", "sbsa", [], **noarch).pack(base)
    package(None, "arm-variant", "tegra", [], track_features="tegra", **noarch).pack(base)
    indexing.index(base)
    return Feedstock(tmp_path)


def test_a_namesake_of_a_bundled_recipe_builds_itself(feedstock):
    feedstock.having(CUDAS, name="onnxruntime")

    def releases(*arguments):
        return {each["release"] for each in feedstock.plan(*arguments)["jobs"]}

    assert releases("a100") == releases("cpu") == releases("a100", "--for", "cpu") == {"1.0"}
    (checked,) = json.loads(feedstock.call("check", "--for", "a100", "--json").stdout)["jobs"]
    assert (checked["release"], checked["variant"]) == ("1.0", "cuda130")
    assert "no job for linux-aarch64" in feedstock.refusal("gh200")
    assert (
        "to be compiled" in feedstock.run("export", "requirements", "--for", "a100", code=2).stderr
    )
    assert "1.0" not in releases("a100", "--prebuilt") | releases("a100", "onnxruntime-bundled")


def test_the_driver_and_the_gpu_decide_the_cuda(feedstock):
    feedstock.having(CUDAS)
    wanted = {"h100": "cuda130", "h100,driver=550": "cuda129", "v100": "cuda129", "cpu": "cpu"}
    assert {machine: feedstock.gets(machine) for machine in wanted} == wanted
    plan = feedstock.plan("t4,driver=470")
    assert plan["jobs"][0]["variant"] == "cpu"
    assert "needs driver 525" in plan["for"]["warnings"][0]
    assert feedstock.gets("h100,driver=580", "--for", "t4,driver=535") == "cuda129"


@pytest.mark.parametrize(
    ("run", "host", "served", "refused", "why"),
    [
        ('"__cuda_arch >=8.0"', "", "a100", "t4", "this machine has 7.5"),
        ('"__cuda >=12.4"', "", "t4,driver=550", "t4,driver=535", "this machine has 12.2"),
        ("", '"libnvinfer-devel 10.16.*"', "t4", "v100", "TensorRT 10.16"),
        ("", '"libc ${{ c_stdlib_version }}.*"', "t4,glibc=2.28", "t4,glibc=2.17", "glibc 2.28"),
    ],
)
def test_the_recipes_own_requirements_bind(feedstock, run, host, served, refused, why):
    feedstock.having([job("12.9", c_stdlib_version="2.28")], run=run, host=host)
    assert feedstock.gets(served) == "cuda129"
    said = feedstock.refusal(refused)
    assert why in said
    assert "For linux-64 it has cuda129." in said


def test_a_job_for_each_python(feedstock):
    pairs = [*product(("None", "12.9"), PYTHONS), ("13.0", PYTHONS[1]), ("13.0", PYTHONS[2])]
    feedstock.having([job(cuda, python=python) for cuda, python in pairs], host="python")
    plan = feedstock.plan("a100")
    assert plan["jobs"][0]["variant"] == "cuda130_py312"
    assert "--python takes another" in plan["for"]["reasons"][1]
    assert feedstock.gets("cpu") == "cpu_py312"
    assert feedstock.gets("a100", "--python", "3.14t") == "cuda130_py314t"
    assert feedstock.gets("a100", "--python", "py39") == "cuda129_py39"
    assert feedstock.gets("a100", "--variant", "cuda129") == "cuda129_py312"
    both = ("--python", "3.9", "--python", "3.12")
    assert feedstock.gets("a100", *both) == "cuda129_py39 cuda129_py312"
    assert feedstock.gets("a100", "--for", "cpu", "--python", "3.9") == "cuda129_py39 cpu_py39"
    assert "Name one Python" in feedstock.refusal("a100", "--for", "t4", *both)
    assert "3.9, 3.12, 3.14t, and not for 3.13" in feedstock.refusal("a100", "--python", "3.13")


def test_a_job_for_the_stable_abi_serves_later_pythons(feedstock):
    jobs = [job("13.0", python=PYTHONS[1])]
    feedstock.having(jobs, host="python", build="python: {version_independent: true}")
    assert feedstock.gets("a100", "--python", "3.14") == "cuda130"
    assert "and not for 3.14t" in feedstock.refusal("a100", "--python", "3.14t")
    assert "with Python 3.12" in feedstock.refusal("a100", "--python", "3.14", "--install", "env")


def test_each_arm_machine_gets_its_toolkit(feedstock):
    feedstock.having(ARMS, host=ARM_VARIANT)
    wanted = {
        "orin": "cuda129_tegra",
        "orin,driver=540": "cuda129_tegra",
        "8.7": "cuda129_tegra",
        "thor": "cuda130",
        "gh200": "cuda130",
        "gh200,driver=550": "cuda129_sbsa",
    }
    assert {machine: feedstock.gets(machine) for machine in wanted} == wanted
    assert feedstock.plan("orin")["for"]["warnings"]
    assert not feedstock.plan("orin,driver=540")["for"]["warnings"]
    assert feedstock.gets("gh200", "--variant", "cuda129") == "cuda129_sbsa"
    assert "serves only Jetsons" in feedstock.refusal("gh200", "--variant", "cuda129_tegra")
    assert "cannot compile for architecture 72" in feedstock.refusal("xavier")

    feedstock.having([*ARMS, arm("13.2")], host=ARM_VARIANT)
    assert (feedstock.gets("orin"), feedstock.gets("orin,driver=540")) == (
        "cuda132",
        "cuda129_tegra",
    )


@pytest.mark.parametrize(
    ("kind", "served", "refused"), [("tegra", "orin", "gh200"), ("sbsa", "gh200", "orin")]
)
def test_a_lone_arm_job_does_not_name_its_toolkit(feedstock, kind, served, refused):
    feedstock.having([arm("12.9", kind)], host=ARM_VARIANT)
    assert feedstock.gets(served) == "cuda129"
    assert "Tegra's toolkit" in feedstock.refusal(refused)


@pytest.mark.parametrize(
    ("build", "taken", "other"),
    [
        ("", "mkl", "openblas"),
        ("number: ${{ 100 if blas_impl == 'openblas' else 0 }}", "openblas", "mkl"),
        (
            "variant:\n    down_prioritize_variant: ${{ 1 if blas_impl == 'mkl' else 0 }}",
            "openblas",
            "mkl",
        ),
    ],
)
def test_between_equals_the_solvers_favorite_is_taken(feedstock, build, taken, other):
    jobs = [job("12.9", blas_impl="mkl"), *(job("13.0", blas_impl=b) for b in ("openblas", "mkl"))]
    plan = feedstock.having(jobs, host=BLAS, build=build).plan("a100")
    assert plan["jobs"][0]["variant"] == f"cuda130_{taken}"
    assert f"before cuda130_{other}" in " ".join(plan["for"]["reasons"])
    assert feedstock.gets("a100", "--variant", f"cuda130_{other}") == f"cuda130_{other}"


def test_tensorrt_comes_first_unless_the_plain_job_is_named(feedstock):
    jobs = [job("13.0", tensorrt=value) for value in ("true", "false")]
    feedstock.having(jobs, build="number: ${{ 100 if tensorrt else 0 }}")
    assert feedstock.gets("a100") == "cuda130_tensorrt"
    assert feedstock.gets("a100", "--variant", "cuda130") == "cuda130"


def test_a_jetson_and_a_server_each_get_their_own_package(feedstock):
    feedstock.having(ARMS[1:3], run=ARM_VARIANT)
    orin, server = ("--for", "orin,driver=540"), ("--for", "gh200,driver=550")
    output = feedstock.root / "output"
    export = ("export", "environment", "--channel", output, "--to")

    def built(*machines):
        return [j["packages"][0]["file"] for j in feedstock.json("build", *machines)["jobs"]]

    def routing(*machines):
        reports = feedstock.json("verify", "output", "--no-install", *machines)["packages"]
        return [check["detail"] for check in reports[-1]["checks"]]

    (for_tegra,) = built(*orin)
    assert "gives gh200 nothing" in feedstock.run(*export, "none", *server, code=1).stderr
    (for_sbsa,) = built(*server)
    tegra, sbsa = (file.rsplit("-", 1)[1].removesuffix(".conda") for file in (for_tegra, for_sbsa))
    assert routing(*orin, *server) == [
        f"orin: tool with arm-variant * tegra gives tool 1.0 {tegra}",
        f"gh200: tool gives tool 1.0 {sbsa}",
    ]
    rows = feedstock.run(*export, "app", *orin, *server).stdout.splitlines()[1:3]
    assert [row.split()[-2:] for row in rows] == [
        ["orin", f"tool-1.0-{tegra}"],
        ["gh200", f"tool-1.0-{sbsa}"],
    ]

    assert built(*orin, *server) == [for_tegra, for_sbsa]
    assert routing(*orin, *server) == [
        f"orin: tool-fleet-sm87 gives tool 1.0 {tegra}",
        f"gh200: tool-fleet-sm90 gives tool 1.0 {sbsa}",
    ]
    # A real JetPack 6 has __cuda 12.6, which is later than the server's 12.4.
    routes = [e for e in indexing.entries_in(output).values() if e["name"] == "tool-fleet-sm87"]
    assert [entry["depends"][0] for entry in routes] == ["__cuda >=12.0"]
    stranger = feedstock.run("verify", "output", "--no-install", "--for", "t4g,driver=535", code=1)
    assert f"gives tool 1.0 {tegra}" not in stranger.stdout
