"""Where the marker goes, and which selectors and pins find the new builds."""

import re
from fnmatch import fnmatchcase

import pytest

from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.naming import read_build_string

CONTEXT = """\
context:
  gpu: ${{ cuda_compiler_version != "None" }}
  digits: ${{ cuda_compiler_version | version_to_buildstring }}
  tag: ${{ "cuda" ~ digits if gpu else "cpu" }}
  lead: ${{ "cuda_" ~ digits ~ "_py312" if gpu else "cpu_py312" }}
"""
NVCC = "build: [{if: gpu, then: \"${{ compiler('cuda') }}\"}]"
ONE_OUTPUT = f"""{CONTEXT}package: {{name: tool, version: "1.0"}}
build:
  string: STRING
requirements: {{{NVCC}}}
"""
TWO_OUTPUTS = f"""{CONTEXT}recipe: {{name: tool, version: "1.0"}}
build:
  string: STRING
outputs:
  - package: {{name: libtool}}
    requirements: {{{NVCC}}}
  - package: {{name: tool}}
    requirements:
      run:
        - PIN
"""


def _jinja(short):
    return re.sub(r"<(.*?)>", r"${{ \1 }}", short)


@pytest.mark.parametrize(
    ("string", "new", "old_selector"),
    [
        ("<tag>_h<hash>_0", "cuda130_tensorrt_h*_0", "cuda130_*"),
        ("<tag>_mkl_py312_h<hash>_0", "cuda130_mkl_tensorrt_py312_h*_0", "cuda130_mkl_*"),
        ("h<hash>_0_<tag>", "h*_tensorrt_0_cuda130", "*_0_cuda130"),
        ("py312_<tag>_h<hash>_0", "py312_cuda130_tensorrt_h*_0", "*_cuda130_*"),
        ("cuda_<digits>h<hash>_0", "cuda_130h*_tensorrt_0", "cuda_130h*"),
        ("cuda_<digits>_h<hash>_0", "cuda_130_tensorrt_h*_0", "cuda_130_*"),
        ("<tag>py312h<hash>_0", "cuda130py312h*_tensorrt_0", "cuda130py312*"),
        ("<'cuda13' if gpu else 'cpu'>_h<hash>_0", "cuda13_tensorrt_h*_0", "cuda13_*"),
        ("<'cuda13_0' if gpu else 'cpu'>_h<hash>", "cuda13_0_tensorrt_h*", "cuda13_0_*"),
        ("py312_<'cuda13_0' if gpu else 'cpu'>", "py312_tensorrt_cuda13_0", "*_cuda13_0"),
        ("h<hash>_0_<'gpu' if gpu else 'cpu'>", "h*_tensorrt_0_gpu", "*_gpu"),
        ("<lead>h<hash>_0", "cuda_130_tensorrt_py312h*_0", "cuda_130_*"),
        ("<'h' ~ hash ~ '_0_' ~ tag>", "h*_tensorrt_0_cuda130", "*_cuda130"),
        ("<tag>_0", "cuda130_tensorrt_0", "cuda130_*"),
        ("<tag>", "cuda130_tensorrt_", "cuda130*"),
        ("mpi_mpich_h<hash>_0", "mpi_mpich_cuda130_tensorrt_h*_0", "mpi_mpich_*"),
    ],
)
def test_the_recipes_own_markers_stay_whole(feedstock, rattler_build, string, new, old_selector):
    feedstock.set_recipe(ONE_OUTPUT.replace("STRING", _jinja(string)))
    said = feedstock.add_axis("tensorrt")
    build = feedstock.new_builds(rattler_build)["tool"]["build"]["string"]
    assert re.sub(r"h[0-9a-f]{7}", "h*", build) == new
    assert fnmatchcase(build, old_selector)
    assert fnmatchcase(build, re.search(r'"tool=\*=(.*)"', said)[1])
    variant = read_build_string(build, ["tensorrt"])
    assert variant.name == ("cuda_tensorrt" if "gpu" in new else "cuda130_tensorrt")


def test_a_selector_that_an_old_build_matches_too_is_refused(feedstock):
    feedstock.set_recipe(ONE_OUTPUT.replace("STRING", _jinja("<tag>_mkl_h<hash>_0")))
    before = feedstock.snapshot()
    with pytest.raises(WorkError, match=r"`tool=\*=\*_mkl_\*` would also match tool cpu_mkl"):
        feedstock.add_axis("mkl", "--host", "mkl-devel")
    assert feedstock.snapshot() == before


@pytest.mark.parametrize(
    ("string", "pin"),
    [
        ("<tag>_h<hash>_0", "libtool ==1.0 <tag>_h*"),
        ("<tag>_h<hash>_0", "libtool ==1.0 <tag>_*"),
        ("h<hash>_0_<tag>", "<'lib' ~ 'tool'> ==1.0 *_<tag>"),
        ("cuda_<digits>h<hash>_0", "libtool ==1.0 cuda_<digits>*"),
    ],
)
def test_a_pin_on_a_sibling_admits_only_its_new_build(feedstock, rattler_build, string, pin):
    feedstock.set_recipe(_jinja(TWO_OUTPUTS.replace("STRING", string).replace("PIN", pin)))
    feedstock.add_axis("tensorrt")
    new = feedstock.new_builds(rattler_build)
    (spec,) = new["tool"]["requirements"]["run"]
    name, _, glob = spec.split()
    sibling = new[name]["build"]["string"]
    assert fnmatchcase(sibling, glob)
    assert not fnmatchcase(sibling.replace("_tensorrt", ""), glob)


@pytest.mark.parametrize("string", ["h<hash>_0_<tag>", "h<hash>_0"])
def test_each_of_two_axes_has_its_selector(feedstock, rattler_build, string):
    feedstock.set_recipe(ONE_OUTPUT.replace("STRING", _jinja(string)))
    feedstock.add_axis("nccl")
    feedstock.add_axis("tensorrt")
    configs = (
        feedstock.root / "recipe/conda_build_config.yaml",
        feedstock.root / ".ci_support/1.yaml",
    )
    builds = [
        r["build"]["string"] for r in feedstock.stock_render(rattler_build, "linux-64", *configs)
    ]
    found = sorted(("_nccl_" in build, "_tensorrt_" in build) for build in builds)
    assert found == [(False, False), (False, True), (True, False), (True, True)]
