"""The cache and the shards serve a recipe as it is written, whatever drives its compile."""

import shutil

import pytest
from build_systems import PIP, SYSTEMS, files_of, speck_feedstock

ALL_HITS, ALL_MISSES = {"hits": 4, "misses": 0}, {"hits": 0, "misses": 4}


def build(feedstock, cache, *options, variant="cpu"):
    env = {"CCACHE_DIR": str(feedstock.root.parent / cache)}
    return feedstock.json("build", f"--variant={variant}", "--force", *options, env=env)["jobs"][0]


@pytest.mark.long
@pytest.mark.parametrize("system", ["setuptools", pytest.param("make", marks=pytest.mark.slow)])
def test_a_second_build_compiles_nothing_and_has_the_files_of_one_with_no_cache(tmp_path, system):
    feedstock = speck_feedstock(tmp_path / "feedstock", *SYSTEMS[system])
    first = build(feedstock, "ccache", f"--output-dir={tmp_path}/elsewhere")
    assert first["compiler_cache"] == ALL_MISSES
    second = build(feedstock, "ccache")
    assert (second["compiler_cache"], second["uncached"]) == (ALL_HITS, None)
    cached = files_of(second, tmp_path / "cached")
    plain = build(feedstock, "ccache", "--no-tuning")
    assert plain["compiler_cache"] is None
    assert cached == files_of(plain, tmp_path / "plain")


@pytest.mark.long
@pytest.mark.parametrize(
    "system",
    ["meson", "ninja for each library", pytest.param("scikit-build-core", marks=pytest.mark.slow)],
)
def test_shards_in_other_folders_leave_the_build_nothing_to_compile(tmp_path, system):
    feedstock = speck_feedstock(tmp_path / "feedstock", *SYSTEMS[system])
    for number in "12":
        shard = build(
            feedstock, number, f"--shard={number}/2", f"--output-dir={tmp_path}/o{number}"
        )
        assert (shard["compiler_cache"], shard["packages"]) == ({"hits": 0, "misses": 2}, [])
        assert shard["uncached"] is None
        shutil.copytree(tmp_path / number, tmp_path / "merged", dirs_exist_ok=True)
    job = build(feedstock, "merged")
    assert (job["compiler_cache"], job["uncached"]) == (ALL_HITS, None)
    assert b"three" in b"".join(files_of(job, tmp_path / "unpacked").values())


WAYS = """\
mkdir -p $PREFIX/share links other/include
# These reach the cache.
ln -s "$(command -v $CC)" links/compiler
links/compiler -c one.c
ccache $CC -c two.c
printf '#!/bin/sh\\nexec $CC "$@"\\n' >mpicc && chmod +x mpicc && cp one.c five.c
${FEEDSTOCK_LAUNCHER} ./mpicc -c five.c
echo '#define WHO 1' >other/include/who.h
echo 'int who = WHO;' >who.c
PREFIX=$PWD/other $CC -I$PWD/other/include -include who.h -c who.c
echo '-c six.c' >six.rsp && cp one.c six.c && $CC @six.rsp -o six.o
# These do not.
env -i "$(command -v $CC)" -c three.c
$CC -shared -fPIC four.c three.c -o libfour.so
echo nop | $AS -o assembled.o
# These are no compiles of the package.
cp one.c conftest.c && $CC -c conftest.c && rm conftest.o
$CC -x c -c - -o /dev/null <one.c
$CC -E one.c >/dev/null
$CC -shared one.o -o libone.so
{ echo "$CC"; command -v $CC; $CC --version; $CC -print-prog-name=cc1; } >$PREFIX/share/compiler
cp "$(command -v $CC)" $PREFIX/share/copy
"""


def test_the_summary_names_what_went_past_the_cache_and_no_wrapper_is_packaged(tmp_path):
    feedstock = speck_feedstock(tmp_path / "feedstock", WAYS, ["ccache"])
    job = build(feedstock, "ccache")
    assert job["compiler_cache"] == {"hits": 0, "misses": 5}
    assert job["uncached"] == {"count": 4, "examples": ["assembled.o", "four.c", "three.c"]}
    cached = files_of(job, tmp_path / "cached")
    assert cached["share/copy"].startswith(b"\x7fELF")
    assert cached == files_of(build(feedstock, "ccache", "--no-tuning"), tmp_path / "plain")
    said = feedstock.run("build", "--variant=cpu", "--force").stdout
    assert "Past the compiler cache: 4 compiles (assembled.o, four.c, three.c, ...)" in said


@pytest.mark.slow
def test_with_one_environment_for_build_and_host_the_package_has_only_its_own_files(tmp_path):
    more = "  merge_build_and_host_envs: true\n"
    feedstock = speck_feedstock(tmp_path / "feedstock", *SYSTEMS["make"], more=more)
    job = build(feedstock, "ccache")
    assert job["compiler_cache"] == ALL_MISSES
    assert list(files_of(job, tmp_path / "unpacked")) == ["lib/libspeck.so"]


# Each part leaves a file in share/ that must not depend on the cache.
EXACT = r"""
mkdir -p $PREFIX/share inc sub out && S=$PREFIX/share
echo '#define V 1' >inc/v.h && printf '#include <stdio.h>\n#include "v.h"\nint v = V;\n' >sub/v.c
(cd sub && $CC -I$SRC_DIR/inc -MD -MP -c $SRC_DIR/sub/v.c -o $SRC_DIR/out/v.o)
$CC -I$SRC_DIR/inc -MMD -MF out/named.d -MT out/other.o -c sub/v.c -o out/other.o
$CC -Iinc -Wp,-MD,out/kernel.d -c sub/v.c
cat out/v.d out/named.d out/kernel.d >$S/dependencies

echo 'const char* file = __FILE__;' >file.c && d=$(mktemp -d) && cp file.c $d
$CC -ffile-prefix-map=$d=/src -c $d/file.c -o $S/mapped.bin
echo 'const char* name(void) { return __FILE__ + CUT; }' >cut.c
$CC -DCUT=${#SRC_DIR} -c $SRC_DIR/cut.c -o $S/cut.bin

echo 'int answer(void) { return VALUE; }' >user.c
echo 'enum { VALUE = 1 };' >p.h && $CC -c p.h -o p.h.gch && $CC -include p.h -c user.c
echo 'enum { VALUE = 2 };' >p.h && $CC -c p.h && $CC -include p.h -c user.c -o $S/header.bin

for time in first second; do rm -f side && $CC -aux-info side -c one.c; done && cp side $S
"""


@pytest.mark.long
def test_dependency_lists_mapped_paths_and_side_files_are_the_compilers_own(tmp_path):
    feedstock = speck_feedstock(tmp_path / "feedstock", EXACT)
    cached = files_of(build(feedstock, "ccache"), tmp_path / "cached")
    assert len(cached) == 5
    assert cached == files_of(build(feedstock, "ccache", "--no-tuning"), tmp_path / "plain")


@pytest.mark.slow
def test_cpp20_under_cmakes_scan_for_modules_is_sharded(tmp_path):
    files = {f"{name}.cpp": f"int {name}() {{ return 1; }}\n" for name in ("a", "b")}
    files["CMakeLists.txt"] = (
        "cmake_minimum_required(VERSION 3.28)\nproject(speck CXX)\nset(CMAKE_CXX_STANDARD 20)\n"
        "add_library(speck SHARED a.cpp b.cpp)\ninstall(TARGETS speck)\n"
    )
    script = (
        "cmake $CMAKE_ARGS -G Ninja -B b && ninja -C b install && grep -q modules-ts b/*/*.ninja"
    )
    tools = ["cmake", "ninja", "${{ compiler('cxx') }}"]
    feedstock = speck_feedstock(tmp_path / "feedstock", script, tools, files=files)
    assert build(feedstock, "ccache", "--shard=1/2")["compiler_cache"] == {"hits": 0, "misses": 1}
    assert build(feedstock, "ccache")["compiler_cache"] == {"hits": 1, "misses": 1}


@pytest.mark.long
def test_a_shard_stops_at_the_first_compile_that_the_source_keeps_from_ninja(tmp_path):
    script, _, host, files = SYSTEMS["setuptools"]
    feedstock = speck_feedstock(tmp_path, script, ["ninja"], host, files)
    said = feedstock.run("build", "--variant=cpu", "--shard=1/2", code=2).stderr
    assert "compiles four.c without it" in said
    assert "packaging" not in said


@pytest.mark.slow
def test_nvcc_under_make_is_cached_with_separate_compilation(tmp_path):
    """Two sources have one name, and each a device variable that is its own."""
    files = {
        f"{name}/part.cu": f"static __device__ int own = {value};\n"
        f"__device__ int {name}() {{ return own++; }}\n"
        for name, value in {"left": 40, "right": 2}.items()
    }
    files["main.cu"] = (
        "#include <cstdio>\n__device__ int left();\n__device__ int right();\n"
        '__global__ void kernel() { printf("%d\\n", left() + right()); }\n'
        "int main() { kernel<<<1, 1>>>(); return cudaDeviceSynchronize(); }\n"
    )
    files["Makefile"] = (
        "sum: main.o left/part.o right/part.o\n\tnvcc -arch=sm_90 -dlink $^ -o linked.o\n"
        "\tnvcc -arch=sm_90 $^ -o $@\n%.o: %.cu\n\tnvcc -arch=sm_90 -MMD -dc $< -o $@\n"
    )
    script = (
        "make -j2 && grep -q '^main.o *: main.cu' main.d && install -D sum $PREFIX/bin/sum-on-gpu"
    )
    tools = ["make", "${{ compiler('cxx') }}", "${{ compiler('cuda') }}"]
    keys = {"cuda_compiler": "cuda-nvcc", "cuda_compiler_version": "12.9"}
    feedstock = speck_feedstock(tmp_path / "feedstock", script, tools, files=files, keys=keys)
    first = build(feedstock, "ccache", f"--output-dir={tmp_path}/elsewhere", variant="cuda129")
    second = build(feedstock, "ccache", variant="cuda129")
    assert first["compiler_cache"] == {"hits": 0, "misses": 3}
    assert (second["compiler_cache"], second["uncached"]) == ({"hits": 3, "misses": 0}, None)


@pytest.mark.slow
def test_clang_goes_through_the_cache(tmp_path):
    keys = {"c_compiler": "clang", "c_compiler_version": "19"}
    feedstock = speck_feedstock(tmp_path / "feedstock", *SYSTEMS["make"], keys=keys)
    assert build(feedstock, "ccache")["compiler_cache"] == ALL_MISSES
    second = build(feedstock, "ccache")
    assert second["compiler_cache"] == ALL_HITS
    cached = files_of(second, tmp_path / "cached")
    assert cached == files_of(build(feedstock, "ccache", "--no-tuning"), tmp_path / "plain")


@pytest.mark.slow
def test_bazel_builds_as_ever_and_the_summary_says_that_it_went_past_the_cache(tmp_path):
    files = {"BUILD": "cc_binary(name='libspeck.so', srcs=['one.c'], linkshared=True)\n"}
    # Stand-ins for the rules that Bazel would download, which only pass on to its own.
    rules = {"cc": "toolchain toolchain_suite library", "java": "runtime import toolchain"}
    for kind, names in rules.items():
        line = f"local_repository(name='rules_{kind}', path='{kind}')\n"
        files |= {"WORKSPACE": files.get("WORKSPACE", "") + line}
        files |= {f"{kind}/WORKSPACE": "", f"{kind}/{kind}/BUILD": ""}
        files[f"{kind}/{kind}/defs.bzl"] = "".join(
            f"def {kind}_{name}(**k):\n    native.{kind}_{name}(**k)\n" for name in names.split()
        )
    script = (
        "bazel --batch build //:libspeck.so\n"
        "install -D bazel-bin/libspeck.so $PREFIX/lib/libspeck.so\n"
        "bazel --batch clean --expunge"
    )
    tools = ["bazel 6.*", "${{ compiler('cxx') }}"]
    feedstock = speck_feedstock(tmp_path, script, tools, files=files)
    said = feedstock.run("build", "--variant=cpu").stdout
    assert "Past the compiler cache: all that Bazel compiled" in said


@pytest.mark.parametrize(
    ("script", "tools", "host", "reason"),
    [
        ("make install", ["make"], [], "neither ninja nor meson"),
        (PIP, [], ["python", "setuptools"], "neither ninja nor meson"),
        ("# Ninja is slower here.\ncmake .\nmake", ["cmake", "ninja"], [], "builds with make"),
        ("cmake -G 'Unix Makefiles' .", ["cmake", "ninja"], [], "has `-G 'Unix Makefiles`"),
        (f"cmake -B b\ncmake --build b\n{PIP}", ["cmake", "ninja"], [], "builds with make"),
        (PIP, ["cmake", "ninja", "make"], ["scikit-build-core"], "CMAKE_GENERATOR=Ninja"),
        ("bazel build //...", ["bazel", "ninja"], [], "Bazel drives"),
    ],
)
@pytest.mark.quick
def test_a_recipe_that_cannot_be_sharded_is_told_why_before_any_work(
    tmp_path, script, tools, host, reason
):
    feedstock = speck_feedstock(tmp_path / "feedstock", script, tools, host)
    feedstock.write("recipe/build-osx.sh", "cmake -G Ninja .\n")
    assert reason in feedstock.run("build", "--variant=cpu", "--shard=1/2", code=2).stderr
    assert not (feedstock.root / "output").exists()
