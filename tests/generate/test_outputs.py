"""A plan lists just the packages and Pythons that rattler-build makes of the recipe."""

import re
from pathlib import Path

import pytest
from plan_support import assert_stock_agrees, packages_of, plan_of, small_project, stock_render
from support import unpack

from feedstock_gen.feedstock.job import Plan, Selection
from feedstock_gen.feedstock.planning import plan_request
from feedstock_gen.model.errors import InputError, ProjectError
from feedstock_gen.tools.machine import host_platform

HEAD = "recipe: {name: tiny, version: '${{ version }}'}\noutputs:\n"


def reasons(plan):
    return {(x.variant.name, x.python): x.reason for x in plan.exclusions}


def test_templated_names(rattler_build, tmp_path):
    template = (
        "context: {name: Tiny}\n"
        f"{HEAD}"
        "  - package:\n      name: lib${{ name | lower }}\n"
        "  - package:\n      name: tiny-${{ 'cu' ~ cuda_major if cuda_enabled else 'cpu' }}\n"
    )
    sandbox = small_project(tmp_path, template)
    assert packages_of(assert_stock_agrees(rattler_build, sandbox)) == [
        "libtiny cpu_h*_0",
        "libtiny cuda130_h*_200",
        "tiny-cpu cpu_h*_0",
        "tiny-cu13 cuda130_h*_200",
    ]
    project = sandbox.load()
    # CUDA 12 is not in the matrix, but `build --variant cuda129` would make its package.
    assert all(project.makers_of(name) for name in ("libtiny", "tiny-cpu", "tiny-cu12"))
    assert not project.makers_of("tiny")


def test_outputs_under_an_if(rattler_build, tmp_path):
    template = f"""{HEAD}
  - package: {{name: tiny}}
  - if: cuda_enabled
    then:
      - package: {{name: tiny-kernels}}
      - if: aarch64
        then: {{package: {{name: tiny-arm}}}}
      - package: {{name: tiny-backend}}
        requirements: {{host: [python], run: [cudnn]}}
    else:
      package: {{name: tiny-backend}}
      requirements: {{run: [openblas]}}
"""
    sandbox = small_project(tmp_path, template, python="['3.12']")
    plan = assert_stock_agrees(rattler_build, sandbox)
    assert packages_of(plan) == [
        "tiny cpu_h*_0",
        "tiny cuda130_h*_200",
        "tiny-backend cpu_h*_0",
        "tiny-backend cuda130_py312_h*_200",
        "tiny-kernels cuda130_h*_200",
    ]
    assert [job.requirements for job in plan.jobs] == [{"openblas"}, {"cudnn", "python"}]
    pins = [
        [pin for pin in recipe["requirements"]["run_constraints"] if "backend" in pin]
        for recipe in stock_render(rattler_build, sandbox, plan, "linux-64")
        if recipe["package"]["name"] == "tiny"
    ]
    assert sorted(pins) == [["tiny-backend ==1.0 cpu_h*_0"], ["tiny-backend ==1.0 cuda130_py*_200"]]


def test_what_the_recipe_skips_is_excluded_with_that_reason(rattler_build, tmp_path):
    template = """\
package: {name: tiny}
build:
  skip:
    - not cuda_enabled
    - cuda_major == 13 and match(python, "<3.12")
requirements: {host: [python]}
"""
    sandbox = small_project(tmp_path, template, cuda="[none, '12.9', '13.0']")
    plan = assert_stock_agrees(rattler_build, sandbox)
    assert [job.pythons for job in plan.jobs] == [("3.11", "3.12"), ("3.12",)]
    assert reasons(plan) == {
        ("cpu", None): "recipe.in.yaml skips every output.",
        ("cuda130", "3.11"): "recipe.in.yaml skips Python 3.11.",
    }
    project = sandbox.load()
    with pytest.raises(InputError, match=r"skips Python 3\.11"):
        plan_request(project, project.recipe(), Selection(("cuda130",), pythons=("3.11",)))


@pytest.mark.parametrize("start", ["", f"{HEAD}  - "], ids=["one output", "outputs"])
def test_python_in_some_variants_only(rattler_build, tmp_path, start):
    rest = "requirements: {host: [{if: cuda_enabled, then: python}]}\n"
    sandbox = small_project(
        tmp_path, f"{start}package: {{name: tiny}}\n{'    ' * bool(start)}{rest}"
    )
    assert packages_of(assert_stock_agrees(rattler_build, sandbox)) == [
        "tiny cpu_h*_0",
        "tiny cuda130_py311_h*_200",
        "tiny cuda130_py312_h*_200",
    ]


MIXED = f"""{HEAD}
  - package: {{name: libtiny}}
  - package: {{name: tiny}}
    requirements: {{host: ['${{{{ "python" }}}}', python]}}
  - package: {{name: tiny-all}}
    requirements: {{run: ["${{{{ pin_subpackage('tiny', exact=True) }}}}"]}}
  - package: {{name: tiny-pure}}
    build: {{noarch: python}}
    requirements: {{host: ['python ${{{{ python_min }}}}.*'], run: [python]}}
"""


@pytest.mark.parametrize(
    ("pythons", "tags"), [((), ["311", "312"]), (("3.13",), ["313"]), (("none",), [])]
)
def test_noarch_and_exact_pins_under_any_choice_of_python(rattler_build, tmp_path, pythons, tags):
    sandbox = small_project(tmp_path, MIXED, cuda="[none]")
    plan = assert_stock_agrees(rattler_build, sandbox, plan_of(sandbox, pythons=pythons))
    per_python = [f"{name} cpu_py{tag}_h*_0" for name in ("tiny", "tiny-all") for tag in tags]
    assert packages_of(plan) == ["libtiny cpu_h*_0", *per_python, "tiny-pure cpu_h*_0"]
    made = {r["package"]["name"]: r for r in stock_render(rattler_build, sandbox, plan, "linux-64")}
    assert "python 3.11.*" in made["tiny-pure"]["requirements"]["host"]
    assert "tiny ==1.0 cpu_py*_0" in made["libtiny"]["requirements"]["run_constraints"]


def test_a_noarch_file_belongs_to_the_first_platform_that_makes_it(rattler_build, tmp_path):
    rule = "exclude: [{platform: linux-64, markers: cuda, kind: policy, reason: Arm only.}]"
    sandbox = small_project(
        tmp_path,
        "package: {name: tiny}\nbuild: {noarch: generic}\n",
        f"axes: [cuda]\norigin: repackaged\n{rule}",
        platforms="[linux-aarch64, linux-64]",
    )
    plan = assert_stock_agrees(rattler_build, sandbox)
    owners = {job.name: job.outputs[0].owner for job in plan.jobs}
    assert owners == {
        "tiny_linux-64_cpu": None,
        "tiny_linux-aarch64_cpu": "tiny_linux-64_cpu",
        "tiny_linux-aarch64_cuda130": None,
    }
    (alone,) = plan_of(sandbox, variants=("cpu",), platforms=("aarch64",)).jobs
    assert alone.outputs[0].owner == "tiny_linux-64_cpu"


def test_a_noarch_package_of_one_variant_installs_with_the_others(rattler_build, tmp_path):
    template = f"""{HEAD}
  - package: {{name: tiny}}
  - package: {{name: tiny-data}}
    build: {{noarch: generic, skip: cuda_enabled}}
"""
    sandbox = small_project(tmp_path, template)
    made = stock_render(rattler_build, sandbox, plan_of(sandbox), "linux-64")
    pins = {pin for recipe in made for pin in recipe["requirements"]["run_constraints"]}
    assert pins == {"tiny ==1.0", "tiny-data ==1.0", "__cuda_arch >=7.5"}


ABI3 = """\
package: {name: tiny}
build:
  skip: is_abi3 and not is_python_min
  python:
    version_independent: ${{ is_abi3 }}
requirements:
  host: [python, {if: is_abi3, then: python-abi3}]
"""


def test_abi3_is_built_once_and_again_for_a_free_threaded_python(rattler_build, tmp_path):
    sandbox = small_project(tmp_path, ABI3, cuda="none", python="[3.14t, 3.11, 3.14]")
    plan = assert_stock_agrees(rattler_build, sandbox)
    assert packages_of(plan) == ["tiny cpu_py311_h*_0", "tiny cpu_py314t_h*_0"]
    assert "built with Python 3.11 serves the later ones" in reasons(plan)["cpu", "3.14"]


@pytest.mark.parametrize(
    ("python", "left"),
    [("3.14t", ("3.13", "3.14")), ("3.14", ("3.13",)), ("'<3.14'", ("3.14", "3.14t"))],
)
def test_a_rule_on_free_threaded_python(rattler_build, tmp_path, python, left):
    sandbox = small_project(
        tmp_path,
        "package: {name: tiny}\nrequirements: {host: [python]}\n",
        f"axes: [cuda]\nexclude: [{{markers: cuda, python: {python}, kind: policy, reason: No.}}]",
        python="[3.13, 3.14, 3.14t]",
    )
    plan = assert_stock_agrees(rattler_build, sandbox)
    assert [job.pythons for job in plan.jobs] == [("3.13", "3.14", "3.14t"), left]


def test_a_staging_output_makes_no_package_but_has_requirements(rattler_build, tmp_path):
    template = f"""{HEAD}
  - staging: {{name: objects}}
    requirements: {{build: [cmake], host: [zlib]}}
  - package: {{name: tiny}}
    inherit: objects
    requirements: {{host: [python]}}
"""
    plan = assert_stock_agrees(rattler_build, small_project(tmp_path, template, cuda="none"))
    assert packages_of(plan) == ["tiny cpu_py311_h*_0", "tiny cpu_py312_h*_0"]
    assert plan.jobs[0].requirements == {"cmake", "python", "zlib"}


def test_the_recipes_own_build_string(rattler_build, tmp_path):
    start = "${{ 'gpu' if cuda_enabled else 'cpu' }}"
    template = f"""\
build:
  string: {start}_h${{{{ hash }}}}_${{{{ build_number }}}}
{HEAD}
  - package: {{name: libtiny}}
  - package: {{name: tiny}}
    build:
      string: {start}py${{{{ python | version_to_buildstring }}}}h${{{{ hash }}}}
"""
    sandbox = small_project(tmp_path, template, python="3.12")
    plan = assert_stock_agrees(rattler_build, sandbox)
    assert packages_of(plan) == [
        "libtiny cpu_h*_0",
        "libtiny gpu_h*_200",
        "tiny cpupy312h*",
        "tiny gpupy312h*",
    ]
    made = stock_render(rattler_build, sandbox, Plan(plan.jobs[1:], ()), "linux-64")
    pins = {pin for recipe in made for pin in recipe["requirements"]["run_constraints"]}
    assert pins == {"libtiny ==1.0 gpu_h*_200", "tiny ==1.0 gpupy*h*", "__cuda_arch >=7.5"}


@pytest.mark.quick
def test_a_build_string_that_two_packages_would_share_is_refused(tmp_path):
    sandbox = small_project(tmp_path, "package: {name: tiny}\nbuild: {string: same}\n")
    with pytest.raises(InputError, match=r"cpu and cuda130 would both make tiny-1\.0-same\.conda"):
        plan_of(sandbox)


@pytest.mark.parametrize("needs_driver", [True, False])
def test_the_driver_can_be_optional(rattler_build, tmp_path, needs_driver):
    feedstock = f"axes: [cuda]\nneeds_driver: {needs_driver}"
    sandbox = small_project(tmp_path, "package: {name: tiny}\n", feedstock, cuda="'13.0'")
    (made,) = stock_render(rattler_build, sandbox, plan_of(sandbox), "linux-64")
    assert ("__cuda" in made["requirements"]["run"]) == needs_driver
    assert "cuda-version >=13.0,<14" in made["requirements"]["run"]


@pytest.mark.quick
def test_a_variable_that_only_the_build_has_does_not_stop_the_plan(tmp_path):
    script = "build:\n  script:\n    env:\n      TOKEN: ${{ env.get('NOT_SET_ANYWHERE') }}\n"
    assert len(plan_of(small_project(tmp_path, f"package: {{name: tiny}}\n{script}")).jobs) == 2


@pytest.mark.quick
def test_a_mistake_that_rattler_build_finds_has_its_line(tmp_path):
    template = (
        "package: {name: tiny}\nrequirements:\n  run:\n    - if: cuda_enabld\n      then: a\n"
    )
    with pytest.raises(ProjectError, match=r"recipe\.in\.yaml:4: rattler-build: .*cuda_enabld"):
        plan_of(small_project(tmp_path, template))


@pytest.mark.quick
def test_a_python_recipe_in_a_project_without_pythons_is_refused(tmp_path):
    template = "package: {name: tiny}\nrequirements: {host: [python]}\n"
    with pytest.raises(InputError, match="`python` needs at least one version"):
        plan_of(small_project(tmp_path, template, python="[]"))


@pytest.mark.quick
def test_two_outputs_of_one_name_in_one_job_are_refused(tmp_path):
    template = HEAD + "- package: {name: a}\n- {if: cuda_enabled, then: {package: {name: a}}}"
    with pytest.raises(InputError, match="2 outputs are named a in cuda130"):
        plan_of(small_project(tmp_path, template))


def test_a_whole_build_with_values_pins_and_its_own_build_string(tmp_path):
    template = f"""{HEAD}
  - package:
      name: tiny-${{{{ flavor }}}}
    build:
      string: ${{{{ flavor }}}}_h${{{{ hash }}}}_${{{{ build_number }}}}
      script:
        - mkdir -p $PREFIX/share
        - echo $FEEDSTOCK_FLAVOR ${{{{ level }}}} > $PREFIX/share/tiny.txt
  - if: flavor_enabled
    then:
      package: {{name: tiny-notes}}
      build: {{noarch: generic, script: echo notes}}
"""
    feedstock = "origin: repackaged\naxes: [flavor]\npins: {level: 1.10}"
    sandbox = small_project(
        tmp_path / "project", template, feedstock, axes="{flavor: {values: [plain, mint]}}"
    )
    (job,) = sandbox.json("build", "--variant", "cpu_mint")["jobs"]
    files = sorted(Path(package["file"]) for package in job["packages"])
    assert [re.sub("h[0-9a-f]{7}", "h*", f"{f.parent.name}/{f.name}") for f in files] == [
        f"{host_platform()}/tiny-mint-1.0-mint_h*_0.conda",
        "noarch/tiny-notes-1.0-cpu_mint_h*_0.conda",
    ]
    unpacked = unpack(files[0], tmp_path / "unpacked")
    assert (unpacked / "share/tiny.txt").read_text() == "mint 1.10\n"
