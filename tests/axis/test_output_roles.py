"""Which output gets the host requirements, the flags and the test."""

import pytest

HEAD = """\
context:
  gpu: ${{ cuda_compiler_version != "None" }}
recipe: {name: parts, version: "1.30.0"}
build:
  number: 0
outputs:
"""
NVCC = "build: [{if: gpu, then: \"${{ compiler('cuda') }}\"}]"
CXX = "build: [\"${{ compiler('cxx') }}\"]"
PINS_CPP = "run: [\"${{ pin_subpackage('onnxruntime-cpp', exact=True) }}\"]"
STRING = """string: 'h${{ hash }}_0_${{ "cpu" if cuda_compiler_version == "None" else "cuda" }}'"""
CONFIGURES = "script: cmake $CMAKE_ARGS ."
STAGING = f"- {{staging: {{name: all}}, build: {{{CONFIGURES}}}, requirements: {{{NVCC}}}}}\n"
CPP, PYTHON = "onnxruntime-cpp", "onnxruntime"


def _output(name, build="", requirements="", inherit=None):
    parts = [f"package: {{name: {name}}}", *([f"inherit: {inherit}"] if inherit else [])]
    parts += [
        f"build: {{{', '.join(filter(None, [STRING, build]))}}}",
        f"requirements: {{{requirements}}}",
    ]
    return f"- {{{', '.join(parts)}}}\n"


SHAPES = {
    "the Python output holds only *.py": (
        _output(CPP, CONFIGURES, NVCC) + _output(PYTHON, "script: make, files: ['**/*.py']", CXX),
        {CPP: "host flags test"},
    ),
    "each output compiles for itself": (
        _output(CPP, CONFIGURES, NVCC) + _output(PYTHON, CONFIGURES, NVCC),
        {CPP: "host flags test", PYTHON: "host flags test"},
    ),
    "an output lists nvcc and has no script": (
        _output(CPP, CONFIGURES, NVCC) + _output(PYTHON, "", NVCC),
        {CPP: "host flags test"},
    ),
    "heirs repeat the compilers and only install": (
        STAGING
        + _output(CPP, "script: cmake --install .", NVCC, "all")
        + _output(PYTHON, "", f"{NVCC}, {PINS_CPP}", "all"),
        {"all": "host flags", CPP: "test"},
    ),
    "an heir builds on in the staged tree": (
        STAGING
        + _output(CPP, "files: [lib/libonnxruntime*]", "", "all")
        + _output(PYTHON, "script: cmake --build ., files: ['**/site-packages/**']", NVCC, "all"),
        {"all": "host flags", CPP: "test", PYTHON: "host"},
    ),
    "the Python output holds the libraries": (
        STAGING
        + _output(CPP, "files: [include/**, lib/cmake]", "", "all")
        + _output(PYTHON, "files: {exclude: [include/**]}", PINS_CPP, "all"),
        {"all": "host flags", PYTHON: "test"},
    ),
    "a third output holds the providers": (
        STAGING
        + _output(CPP, "files: {exclude: ['lib/*providers*']}", "", "all")
        + _output("providers", "files: ['lib/*providers*']", PINS_CPP, "all"),
        {"all": "host flags", "providers": "test"},
    ),
    "the heirs decline the run exports": (
        STAGING
        + _output(CPP, "", "", "{from: all, run_exports: false}")
        + _output(PYTHON, "", PINS_CPP, "{from: all, run_exports: false}"),
        {"all": "host flags", CPP: "host test"},
    ),
}


def _shares(part):
    signs = {
        "host": ("requirements", "libnvinfer-devel"),
        "flags": ("build", "USE_TENSORRT=ON"),
        "test": ("tests", "providers_tensorrt.so"),
    }
    return " ".join(what for what, (key, text) in signs.items() if text in str(part.get(key)))


@pytest.mark.parametrize("shape", SHAPES)
def test_each_output_gets_only_its_share(feedstock, rattler_build, shape):
    outputs, wanted = SHAPES[shape]
    feedstock.set_recipe(HEAD + outputs)
    feedstock.add_axis("tensorrt")
    new = feedstock.new_builds(rattler_build)
    assert len(new) == outputs.count("{package:")
    staging = {each["name"]: each for r in new.values() for each in r.get("staging_caches", ())}
    assert {name: _shares(p) for name, p in (new | staging).items() if _shares(p)} == wanted
    assert {r["build"]["variant"]["down_prioritize_variant"] for r in new.values()} == {1}


def test_lists_that_leave_the_library_out_are_named(feedstock):
    install = "script: cp libonnxruntime_providers_cuda.so $PREFIX/lib"
    cpp = _output(CPP, "files: [lib/libonnxruntime_providers_cuda.so]", "", "all")
    feedstock.set_recipe(HEAD + STAGING.replace(CONFIGURES, install) + cpp)
    said = feedstock.add_axis("tensorrt")
    assert "no output's `build.files` takes libonnxruntime_providers_tensorrt.so" in said
    assert "See that it installs libonnxruntime_providers_tensorrt.so too" in said
    assert "package_contents" not in feedstock.read()


def test_heirs_follow_a_cuda_that_only_the_staging_output_names(feedstock, rattler_build):
    staging = STAGING.replace("if: gpu", "if: cuda_compiler_version != 'None'")
    head = 'recipe: {name: parts, version: "1.30.0"}\noutputs:\n'
    heirs = _output(CPP, inherit="all") + _output(PYTHON, "", PINS_CPP, "all")
    feedstock.set_recipe(head + staging + heirs.replace(STRING, "number: 0"))
    feedstock.add_axis("tensorrt")
    assert sorted(feedstock.new_builds(rattler_build)) == [PYTHON, CPP]


def test_a_new_key_goes_below_the_comments_of_the_one_before(feedstock):
    skip = "  skip:\n    - osx\n    # - win\n"
    feedstock.set_recipe(
        HEAD.replace("outputs:", f"{skip}outputs:") + _output(CPP, CONFIGURES, NVCC)
    )
    feedstock.add_axis("tensorrt")
    assert "    # - win\n  variant:\n" in feedstock.read()
