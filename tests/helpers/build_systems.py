"""Small feedstocks, each of which compiles the same few C files with another build system."""

from support import Sandbox, unpack

KEYS = {
    "target_platform": "linux-64",
    "channel_sources": "conda-forge",
    "c_compiler": "gcc",
    "c_compiler_version": "14",
    "cxx_compiler": "gxx",
    "cxx_compiler_version": "14",
    "c_stdlib": "sysroot",
    "c_stdlib_version": "2.17",
    "python": "3.12.* *_cpython",
}
NAMES = ("one", "two", "three", "four")
SOURCES = {f"{name}.c": f"int {name}(void) {{ return {len(name)}; }}\n" for name in NAMES}
FILES = " ".join(SOURCES)

MAKEFILE = f"""\
libspeck.so: {FILES.replace(".c", ".o")}
\t$(CC) $(LDFLAGS) -shared -o $@ $^
install: libspeck.so
\tinstall -D $< $(PREFIX)/lib/$<
"""
SETUP = f"""\
from setuptools import Extension, setup
setup(name="speck", version="1.0", ext_modules=[Extension("speck", {list(SOURCES)})])
"""
MESON = f"project('speck', 'c')\nshared_library('speck', {list(SOURCES)}, install: true)\n"
# Each source gets a header from the build folder, which scikit-build-core names by chance.
CMAKE = f"""\
cmake_minimum_required(VERSION 3.20)
project(speck C)
file(WRITE ${{CMAKE_BINARY_DIR}}/made.h "typedef int made;")
add_library(speck SHARED {FILES})
target_compile_options(speck PRIVATE -include ${{CMAKE_BINARY_DIR}}/made.h)
install(TARGETS speck DESTINATION speck)
"""
PYPROJECT = """\
[build-system]
build-backend = "scikit_build_core.build"
requires = []
[project]
name = "speck"
version = "1.0"
"""
# A stand-in for PyTorch's way: a call of ninja for each library's objects, and then a link.
NINJA_FOR_EACH = """\
for pair in "one two" "three four"; do
  mkdir "${pair% *}" && pushd "${pair% *}"
  printf 'rule cc\\n  command = %s -fPIC -c $in -o $out\\n' "$CC" >build.ninja
  for name in $pair; do echo "build $PWD/$name.o: cc $SRC_DIR/$name.c" >>build.ninja; done
  ninja -v -j 2
  mkdir -p $PREFIX/lib && $CC -shared *.o -o "$PREFIX/lib/lib${pair% *}.so"
  popd
done"""
PIP = "$PYTHON -m pip install . --no-deps --no-build-isolation"
LIKE_CYTHON = 'echo "/* include_dirs: $PREFIX/include, $SRC_DIR */" >>one.c'
LIKE_NUMPY = """\
echo '#warning deprecated' >old.h && echo '#include <old.h>' >>two.c
export CFLAGS="$CFLAGS -I$SRC_DIR"
"""

# The script, the build and the host requirements, and the files beside the sources.
SYSTEMS = {
    "make": ("make install", ["make"], [], {"Makefile": MAKEFILE}),
    "setuptools": (
        f"{LIKE_CYTHON}\n{LIKE_NUMPY}{PIP}",
        [],
        ["python", "pip", "setuptools"],
        {"setup.py": SETUP},
    ),
    "meson": (
        "meson setup $MESON_ARGS build\nmeson install -C build",
        ["meson"],
        [],
        {"meson.build": MESON},
    ),
    "scikit-build-core": (
        f"CMAKE_GENERATOR=Ninja {PIP}",
        ["cmake", "ninja"],
        ["python", "pip", "scikit-build-core"],
        {"CMakeLists.txt": CMAKE, "pyproject.toml": PYPROJECT},
    ),
    "ninja for each library": (NINJA_FOR_EACH, [], ["ninja"], {}),
}


def speck_feedstock(root, script, build=(), host=(), files=None, *, keys=None, more=""):
    """`more` has further lines for the recipe's `build`."""
    sandbox = Sandbox(root)
    build = ["${{ compiler('c') }}", "${{ stdlib('c') }}", *build]
    sandbox.write(
        "recipe/recipe.yaml",
        "package: {name: speck, version: '1.0'}\nsource: {path: src}\n"
        f"build:\n  script: build.sh\n{more}"
        f"requirements:\n  build: {build}\n  host: {list(host)}\n"
        "tests: [{script: 'true'}]\n",
    )
    sandbox.write("recipe/build.sh", f"{script}\n")
    for name, text in (SOURCES | (files or {})).items():
        sandbox.write(f"recipe/src/{name}", text)
    config = "".join(f"{key}:\n- '{value}'\n" for key, value in (KEYS | (keys or {})).items())
    sandbox.write(".ci_support/linux_64_.yaml", config)
    return sandbox


def files_of(job, folder):
    """Gives the bytes of each file that the job's one package installs."""
    root = unpack(job["packages"][0]["file"], folder)
    files = (file for file in root.rglob("*") if file.is_file())
    found = {str(file.relative_to(root)): file.read_bytes() for file in files}
    return {name: content for name, content in found.items() if not name.startswith("info/")}
