"""An axis's host requirements and CMake flags: from options and from data, and into the script."""

import re

import pytest
from axis_support import Feedstock

from feedstock_gen.model.errors import InputError

RECIPE = """\
package: {name: tool, version: "1.0"}
build:
  string: ${{ "cpu" if cuda_compiler_version == "None" else "cuda" }}_h${{ hash }}_0
  script: SCRIPT
requirements:
  build:
    - if: cuda_compiler_version != "None"
      then: ${{ compiler('cuda') }}
"""
STAGED = """\
context:
  gpu: ${{ cuda_compiler_version != "None" }}
recipe: {name: tool, version: "1.0"}
outputs:
  - staging: {name: compiled}
    build:
      script: SCRIPT
    requirements:
      build:
        - if: gpu
          then: ${{ compiler('cuda') }}
  - package: {name: tool}
    inherit: compiled
"""
LOG = 'echo "flags: $PREFIX $CMAKE_ARGS" >>"$RECIPE_DIR/../log"'
SCRIPTS = {
    "build.sh": f"#!/bin/bash\nset -e\n{LOG}\n",
    "build.nu": '$"flags: ($env.PREFIX) ($env.CMAKE_ARGS?)\\n" '
    '| save --append $"($env.RECIPE_DIR)/../log"\n',
}
OPTIONS = ("dnn", "--cmake-arg", "-DDNN:BOOL=ON", "--cmake-arg=-DDNN_PATH=${PREFIX}/a;b")


def _assert_only_the_new_build_gets_the_flags(feedstock, rattler_build):
    result = feedstock.stock_build(rattler_build)
    assert result.returncode == 0, result.stderr
    runs = sorted((line.split()[1:] for line in feedstock.read("log").splitlines()), key=len)
    (_, *off), (prefix, *on) = runs
    assert on == [*off, "-DDNN:BOOL=ON", f"-DDNN_PATH={prefix}/a;b"]


@pytest.mark.parametrize(
    ("recipe", "script"),
    [
        (RECIPE, "build.sh"),
        (RECIPE, "[{if: unix, then: build.sh}]"),
        (RECIPE, f"|\n    true\n    {LOG}"),
        (RECIPE, f"\n    content:\n    # first\n    - 'true'\n    - '{LOG}'"),
        (RECIPE + "    - nushell\n", "build.nu"),
        (RECIPE + "    - nushell\n", "[{if: unix, then: build.nu}]"),
        (STAGED, "build.sh"),
        (STAGED.replace("    build:\n      script: SCRIPT\n", ""), ""),
        (STAGED, f"['true', '{LOG}']"),
    ],
    ids=[
        *("file", "picked", "block", "list", "nu", "picked nu"),
        *("staging file", "staging default", "staging list"),
    ],
)
def test_the_flags_reach_cmake_with_no_edit_by_hand(feedstock, rattler_build, recipe, script):
    feedstock.set_recipe(recipe.replace("SCRIPT", script))
    for name, text in SCRIPTS.items():
        feedstock.write(f"recipe/{name}", text)
    assert "Add this line" not in feedstock.add_axis(*OPTIONS)
    assert feedstock.read("recipe/build.sh").startswith("#!/bin/bash\nset -e\n")
    _assert_only_the_new_build_gets_the_flags(feedstock, rattler_build)


def test_a_staging_output_is_built_again_for_host_requirements_alone(feedstock, rattler_build):
    script = """'ls $PREFIX/share | wc -l >>$RECIPE_DIR/../log'"""
    feedstock.set_recipe(STAGED.replace("SCRIPT", script))
    feedstock.add_axis("dnn", "--host", "tzdata")
    assert feedstock.stock_build(rattler_build).returncode == 0
    assert sorted(feedstock.read("log").split()) == ["0", "1"]


@pytest.mark.parametrize(
    ("first", "why"),
    [("CMAKE_ARGS=-DB=2", "sets CMAKE_ARGS anew"), ("true", "does not name CMAKE_ARGS")],
)
def test_a_script_that_would_lose_the_flags_is_left_alone(feedstock, rattler_build, first, why):
    feedstock.set_recipe(RECIPE.replace("SCRIPT", "build.sh"))
    feedstock.write("recipe/build.sh", f"{first}\n")
    said = feedstock.add_axis(*OPTIONS)
    assert why in said
    assert feedstock.read("recipe/build.sh") == f"{first}\n"
    (line,) = re.findall(r"recipe/build.sh, before it runs CMake:\n  (.*)", said)
    feedstock.write("recipe/build.sh", f"{first}\n{line}\n{LOG}\n")
    _assert_only_the_new_build_gets_the_flags(feedstock, rattler_build)


def test_the_line_goes_above_a_command_on_the_line_of_the_shells_options(feedstock, rattler_build):
    feedstock.set_recipe(RECIPE.replace("SCRIPT", "build.sh"))
    feedstock.write("recipe/build.sh", f"set -e; {LOG}\n")
    feedstock.add_axis(*OPTIONS)
    _assert_only_the_new_build_gets_the_flags(feedstock, rattler_build)


def test_a_sourced_script_that_sets_the_flags_anew_is_noticed(feedstock):
    feedstock.set_recipe(RECIPE.replace("SCRIPT", "build.sh"))
    feedstock.write("recipe/common.sh", "CMAKE_ARGS=-DB=2\n")
    feedstock.write("recipe/build.sh", f'source "${{RECIPE_DIR}}/common.sh"\n{LOG}\n')
    assert "sets CMAKE_ARGS anew" in feedstock.add_axis(*OPTIONS)


def test_flags_that_no_script_can_take_are_refused(feedstock):
    feedstock.write("recipe/build.sh", LOG)
    feedstock.set_recipe(STAGED.replace("SCRIPT", "[{if: unix, then: build.sh}]"))
    with pytest.raises(InputError, match=r"recipe.yaml:\d+: a staging script gets the flags"):
        feedstock.add_axis(*OPTIONS)
    package = STAGED.replace("staging:", "package:").replace("    inherit: compiled\n", "")
    feedstock.set_recipe(package.replace("script: SCRIPT", "number: 0"))
    with pytest.raises(InputError, match="compiled has no script"):
        feedstock.add_axis(*OPTIONS)


def _tool(feedstock, script="cmake $CMAKE_ARGS ."):
    feedstock.set_recipe(RECIPE.replace("SCRIPT", "build.sh"), ("None", "12.9", "13.0"))
    feedstock.write("recipe/build.sh", f"{script}\n")
    return feedstock


def test_an_axis_can_have_the_name_of_its_package(feedstock, rattler_build):
    options = ("cudnn", "--host", "cudnn", "--host", "libcublas-dev>=12,<14|11.*")
    said = _tool(feedstock).add_axis(*options)
    host = feedstock.new_builds(rattler_build, "cudnn")["tool"]["requirements"]["host"]
    assert host == ["cudnn", "libcublas-dev >=12,<14|11.*"]
    assert "cuda130_cudnn" in feedstock.run("matrix").stdout
    assert "compiles all its CUDA code again" in said
    assert "nothing changed" in feedstock.add_axis(*options)
    assert "cuda_cudnn_h" in feedstock.add_axis("cudnn", "--cuda", "12.9")


def test_options_add_to_a_known_axis(feedstock, rattler_build):
    _tool(feedstock, "cmake $CMAKE_ARGS -DTRT=OFF .").edit(
        "recipe/recipe.yaml", "tool", "onnxruntime"
    )
    said = feedstock.add_axis("tensorrt", "--host=libnvinfer-devel 10.*", "--cmake-arg=-DTRT=ON")
    new = feedstock.new_builds(rattler_build)["onnxruntime"]
    assert [spec for spec in new["requirements"]["host"] if "plugin" not in spec] == [
        "libnvonnxparser-devel",
        "libnvinfer-devel 10.*",
    ]
    flags = new["build"]["script"]["env"]["TENSORRT_CMAKE_ARGS"].split()
    assert (flags[0], flags[-1]) == ("-Donnxruntime_USE_TENSORRT=ON", "-DTRT=ON")
    assert "recipe/build.sh sets TRT itself" in said


def test_no_flag_is_made_up(feedstock):
    said = _tool(feedstock).add_axis("tensorrt")
    assert "cmake_args only for onnxruntime" in said
    assert "-D" not in said + feedstock.read() + feedstock.read("recipe/build.sh")


@pytest.mark.parametrize("name", ["tool", "spanner", "spanner-feedstock", "other"])
def test_flags_in_a_projects_file_are_found_by_any_name_of_the_feedstock(tmp_path, name):
    feedstock = _tool(Feedstock.create(tmp_path / "spanner-feedstock"))
    addition = f"{{variant_key: with_dnn, host: [cudnn], cmake_args: {{{name}: [-DDNN=1]}}}}"
    feedstock.write("../variants/additions.yaml", f"additions:\n  dnn: {addition}\n")
    said = feedstock.add_axis("dnn")
    assert ("-DDNN=1" in feedstock.read()) == (name != "other")
    assert ("cmake_args only for other" in said) == (name == "other")


def test_a_faulty_requirement_in_a_projects_file_is_named(feedstock):
    _tool(feedstock).write("../variants/additions.yaml", "additions: {dnn: {host: ['>=1']}}\n")
    with pytest.raises(InputError, match="additions: dnn: host: '>=1' is not a requirement"):
        feedstock.add_axis("dnn")


def test_a_later_run_does_not_drop_its_options(feedstock):
    _tool(feedstock).add_axis("dnn", "--cmake-arg", "-DDNN=10")
    before = feedstock.snapshot()
    for more in ((), ("--cuda", "12.9")):
        with pytest.raises(InputError, match="has dnn already, without `-DDNN=1`"):
            feedstock.add_axis("dnn", "--cmake-arg", "-DDNN=1", *more)
    assert feedstock.snapshot() == before


@pytest.mark.quick
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *(
            (("dnn", f"--cmake-arg={flag}"), "--cmake-arg: .* is not one flag")
            for flag in (
                *("-DA=1 -DB=2", '-DA="b"', "-DA='b'", "-DA=$(id)", "-DA=`id`", "-DA=${{ b }}"),
                *("-DA=$HOME", "-DA=$PREFIXES", "-DA=a\\b", "-DA=1\n-DB=2", "-DA=*", "A=1", ""),
            )
        ),
        *(
            (("dnn", f"--host={spec}"), "--host: .* is not a requirement")
            for spec in ("${{ a }}", "a # b", "$(id)", "a\nb", "a,b", ">=1", "a 1", "")
        ),
        *(((axis, "--host=a"), "AXIS: ") for axis in ("my_dnn", "cuda13", "gpu", "py312", "$(id)")),
        (("dnn",), "give --host or --cmake-arg"),
        (("tensorrt", "--host=tensorrt"), "would pin"),
    ],
)
def test_text_that_would_not_stay_text_is_refused(feedstock, arguments, message):
    before = _tool(feedstock).snapshot()
    with pytest.raises(InputError, match=message):
        feedstock.add_axis(*arguments)
    assert feedstock.snapshot() == before
