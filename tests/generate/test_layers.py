"""`pins`, `variant_configs`, and platforms that are left to stock tools."""

import pytest
from plan_support import assert_stock_agrees, plan_of, small_project, stock_render

from feedstock_gen.maintain.render import project_files
from feedstock_gen.model.errors import InputError, ProjectError

TEMPLATE = """\
package: {name: tiny}
requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
    - if: linux
      then: ${{ compiler('fortran') }}
  host: [python, numpy, zlib, gsl, libboost-devel]
"""
# It has the forms that conda-forge-pinning has.
PINNING = """\
c_compiler_version:  # [unix]
  - 12  # [linux]
  - 11  # [linux]
  - 18  # [osx]
fortran_compiler: [gfortran]
fortran_compiler_version:  # [linux]
  - 14  # [linux]
  - 13  # [linux]
cuda_compiler_version:
  - None
  - 13.0  # [linux]
python:
  - 3.11.* *_cpython
  - 3.12.* *_cpython
numpy: [1.26, 2]
zlib: [1]
gsl:
  - 2.10  # [x86_64]
  - 2.7  # [not x86_64]
libboost_devel: ["1.88"]
libpng: [1.6]
channel_sources: [conda-forge]
pin_run_as_build:
  flann: {max_pin: x.x.x}
zip_keys:
  - [python, numpy]
  -  # [linux]
    - c_compiler_version  # [linux]
    - fortran_compiler_version  # [linux]
    - cuda_compiler_version  # [linux]
"""


def pinned_project(root, feedstock="", place="pinning.yaml", **matrix):
    matrix = {"variant_configs": "[pinning.yaml]"} | matrix
    sandbox = small_project(root, TEMPLATE, f"axes: [cuda]\n{feedstock}", **matrix)
    sandbox.write(place, PINNING)
    return sandbox


def stock_variants(rattler_build, sandbox, platform, *keys):
    sandbox.run("render")
    rendered = rattler_build.render(sandbox.root / "recipes/tiny", platform)
    variants = (raw["build_configuration"]["variant"] for raw in rendered)
    return {tuple(str(variant.get(key)) for key in keys) for variant in variants}


def test_pins_lie_over_variant_configs_and_the_plan_over_both(rattler_build, tmp_path):
    sandbox = pinned_project(
        tmp_path,
        "pins: {zlib: 1.20}",
        "variants/pinning.yaml",
        pins="{zlib: 1.3, libboost-devel: 1.86}",
        platforms="[linux-64, linux-aarch64]",
    )
    assert_stock_agrees(rattler_build, sandbox)
    keys = ("zlib", "libboost_devel", "gsl", "c_compiler_version", "python", "numpy")
    assert stock_variants(rattler_build, sandbox, "linux-64", *keys) == {
        ("1.20", "1.86", "2.10", "14", "3.11.* *_cpython", "1.26"),
        ("1.20", "1.86", "2.10", "14", "3.12.* *_cpython", "2"),
    }
    keys = ("gsl", "cuda_compiler_version", "fortran_compiler_version")
    assert stock_variants(rattler_build, sandbox, "linux-aarch64", *keys) == {
        ("2.7", "None", "14"),
        ("2.7", "13.0", "13"),
    }
    config = (tmp_path / "recipes/tiny/conda_build_config.yaml").read_text()
    assert "libpng" not in config
    assert "channel_sources" not in config


def test_a_key_with_several_values_gives_a_package_for_each(rattler_build, tmp_path):
    sandbox = pinned_project(tmp_path, "pins: {zlib: [1.2, 1.3]}", cuda="none", python="3.12")
    (job,) = assert_stock_agrees(rattler_build, sandbox).jobs
    assert [output.build for output in job.outputs] == ["cpu_py312_h*_0"] * 2


@pytest.mark.quick
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["bom", "utf-16 with crlf"],
)
def test_a_variant_config_as_people_save_it(tmp_path, save):
    sandbox = pinned_project(tmp_path)
    expected = project_files(sandbox.load())
    (tmp_path / "pinning.yaml").write_bytes(save(PINNING))
    assert project_files(sandbox.load()) == expected


@pytest.mark.quick
def test_a_later_file_wins_and_may_have_rattler_builds_form(tmp_path):
    sandbox = pinned_project(tmp_path, variant_configs="[pinning.yaml, later.yaml]")
    sandbox.write("later.yaml", "zlib:\n  - if: linux\n    then: '1.4'\n")
    config = project_files(sandbox.load())["recipes/tiny/conda_build_config.yaml"]
    assert 'zlib:\n  - "1.4"\n' in config


def test_a_pin_that_changes_no_package_is_pointed_out(tmp_path):
    sandbox = pinned_project(tmp_path, "pins: {zlib: 1.2, libpng: 1.6}")
    (warning,) = (line for line in sandbox.run("render").stderr.splitlines() if "pin" in line)
    assert "no package uses the pin of libpng" in warning


@pytest.mark.quick
@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("variants/more.yaml", "pins: {python: 3.9}", "more.yaml:1: pins: python is decided by"),
        ("variants/more.yaml", "pins: {zlib: $(touch x)}", "is not plain"),
        ("pinning.yaml", "a: [b\n", "pinning.yaml:"),
        ("pinning.yaml", "a: [1]\nb: [1, 2]\nzip_keys: [[a, b]]", "a has 1, b has 2"),
        ("variants/matrix.yaml", "variant_configs: nope.yaml", "has a file 'nope.yaml'"),
        ("recipes/tiny/variants.yaml", "zlib: [1.2]", "variants.yaml:1: .* under `pins`"),
    ],
)
def test_mistakes_in_the_layers(tmp_path, path, text, cause):
    sandbox = pinned_project(tmp_path)
    sandbox.write(path, text)
    with pytest.raises(ProjectError, match=cause):
        sandbox.load()


PLATFORMS = "[linux-64, linux-aarch64, linux-ppc64le, osx-64, osx-arm64, win-64]"


@pytest.mark.parametrize("origin", ["source", "repackaged"])
def test_other_platforms_are_rendered_for_stock_tools(rattler_build, tmp_path, origin):
    rule = "exclude: [{platform: osx-64, python: 3.11, kind: policy, reason: Too old.}]"
    sandbox = pinned_project(tmp_path, f"origin: {origin}\n{rule}", platforms=PLATFORMS)
    if origin == "repackaged":
        sandbox.edit("recipes/tiny/recipe.in.yaml", "${{ stdlib('c') }}", "unzip")
    plan = assert_stock_agrees(rattler_build, sandbox)
    assert {job.platform for job in plan.jobs} == {"linux-64", "linux-aarch64"}
    assert [(job.name, len(job.pythons)) for job in plan.stock_jobs] == [
        ("tiny_linux-ppc64le_cpu", 2),
        ("tiny_osx-64_cpu", 1),
        ("tiny_osx-arm64_cpu", 2),
        ("tiny_win-64_cpu", 2),
        ("tiny_win-64_cuda130", 2),
    ]
    assert stock_render(rattler_build, sandbox, plan, "win-arm64") == []
    on_windows = stock_render(rattler_build, sandbox, plan, "win-64")
    assert "__glibc" not in str(on_windows)
    if origin == "source":
        assert "vs2022_win-64" in on_windows[0]["requirements"]["build"]
        on_a_mac = stock_render(rattler_build, sandbox, plan, "osx-arm64")
        assert "clang_osx-arm64 18.*" in on_a_mac[0]["requirements"]["build"]


def test_a_stock_job_has_a_config_but_is_neither_built_nor_in_ci(rattler_build, tmp_path):
    sandbox = pinned_project(tmp_path, platforms="[linux-64, win-64]", cuda="none", python="3.12")
    sandbox.write("recipes/tiny/build.bat", "echo built")
    sandbox.write("recipes/tiny/build.sh", "echo built")
    sandbox.run("render")
    config = tmp_path / ".ci_support/tiny_win-64_cpu.yaml"
    (made,) = rattler_build.render(tmp_path / "recipes/tiny", "win-64", config)
    assert made["recipe"]["build"]["script"]["file"] == "build"
    assert [job["platform"] for job in sandbox.json("matrix")["include"]] == ["linux-64"]
    with pytest.raises(InputError, match="stock rattler-build"):
        plan_of(sandbox, platforms=("win-64",))


def test_a_project_for_other_platforms_alone(rattler_build, tmp_path):
    sandbox = pinned_project(tmp_path, platforms="[osx-arm64]", python="3.12")
    sandbox.run("render")
    assert len(rattler_build.render(tmp_path / "recipes/tiny", "osx-arm64")) == 1
    assert plan_of(sandbox).jobs == ()
