"""`build` gives the files that stock rattler-build gives, and hides what that hides."""

import json
import os
import random
import shutil
import stat
import subprocess

import pytest
from support import unpack

from feedstock_gen.tools.cache import Cache
from feedstock_gen.channels.programs import environment_with

COMMANDS = [
    'mkdir -p "$PREFIX/share/a"',
    'cp -a tree "$PREFIX/share/a/"',
    'echo "$PREFIX/lib $PKG_NAME $CMAKE_GENERATOR $# $-" >"$PREFIX/share/a/settings"',
    """printf 'x\\0%s/share\\0' "$PREFIX" >"$PREFIX/share/a/binary\"""",
    """(cd tree && find . -type d | sort) >"$PREFIX/share/a/folders\"""",
]
PYTHON = f"import subprocess\nsubprocess.run({'; '.join(COMMANDS)!r}, shell=True, check=True)\n"
# Each form is the value of `build.script`, and the file that goes with it.
SCRIPTS = [
    ([{"if": "unix", "then": "install.sh"}], "install.sh"),
    (COMMANDS, None),
    ({"file": "../shared.sh", "env": {"UNUSED": "a b"}}, "../shared.sh"),
    ({"interpreter": "python", "content": PYTHON}, None),
    (None, "build.sh"),
    ("install", "install.sh"),
    (["install.sh"], "install.sh"),
    ("\n".join(COMMANDS), None),
    ({"content": [{"if": "win", "then": "exit 1", "else": COMMANDS}]}, None),
    ("scripts/with space.sh", "scripts/with space.sh"),
    ("install.py", "install.py"),
]
PLACES = ["src", "../../ext", "../../../above", "linked"]
NAMES = ["a", "b c", "größe", ".hidden", "lib.so.1", "x.log"]


def random_tree(folder, choices):
    for subfolder in (folder, folder / "sub", folder / "sub/deeper"):
        subfolder.mkdir(parents=True)
        for name in choices.sample(NAMES, 3):
            (subfolder / name).write_bytes(choices.randbytes(choices.choice([0, 40])))
            (subfolder / name).chmod(choices.choice([0o644, 0o755, 0o600, 0o444]))
        targets = [*sorted(os.listdir(subfolder)), "absent", "..", "/usr/lib/absent.so"]
        (subfolder / "link").symlink_to(choices.choice(targets))
    (folder / "empty").mkdir()
    (folder / ".gitignore").write_text("*.log\n")


def random_recipe(bench, seed):
    """The seed also walks through the script forms and the places, so that none is left out."""
    choices, folder = random.Random(seed), bench.root / "recipes/a"
    (script, file), place = SCRIPTS[seed % len(SCRIPTS)], PLACES[seed % len(PLACES)]
    folder.mkdir(parents=True)
    if place == "linked":
        random_tree(bench.root / "elsewhere", choices)
        (folder / place).symlink_to("../../elsewhere")
    else:
        random_tree((folder / place).resolve(), choices)
    if file:
        bench.write(f"recipes/a/{file}", PYTHON if file.endswith(".py") else "\n".join(COMMANDS))
    if choices.random() < 0.5:
        subprocess.run(["git", "init", "--quiet"], cwd=bench.root.parent, check=True)
    source = {"path": place, "target_directory": "tree"}
    source |= choices.choice([{}, {"use_gitignore": False}, {"filter": {"exclude": ["sub/a"]}}])
    recipe = {"source": source} | ({"build": {"script": script}} if script else {})
    body = "".join(f"{key}: {json.dumps(value)}\n" for key, value in recipe.items())
    bench.recipe("a", body=body)
    return f"package: {{name: a, version: '1.0'}}\n{body}"


def files_of(folder):
    """Gives each file's mode and bytes, with the build's own prefix taken out."""
    found = {}
    for entry in json.loads((folder / "info/paths.json").read_text())["paths"]:
        path, prefix = folder / entry["_path"], entry.get("prefix_placeholder", "no prefix")
        content = os.readlink(path) if path.is_symlink() else None
        if content is None and path.is_file():
            content = path.read_bytes().replace(prefix.encode(), b"PREFIX")
        found[entry["_path"]] = stat.filemode(path.lstat().st_mode), entry.get("file_mode"), content
    return found


@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(6, 44))]
)
def test_a_generated_recipe_gives_the_same_files_both_ways(bench, rattler_build, tmp_path, seed):
    plain = random_recipe(bench, seed)
    bench.build("a")

    bench.write("recipes/a/recipe.yaml", plain)
    options = ["--recipe=recipes/a", "--channel=./base", f"--output-dir={tmp_path}/stock"]
    subprocess.run([rattler_build.path, "build", *options], cwd=bench.root, check=True)
    (stock,) = tmp_path.glob("stock/*/*.conda")
    theirs = files_of(unpack(stock, tmp_path / "theirs"))
    assert len(theirs) > 8
    assert files_of(bench.unpacked("a")) == theirs


def test_a_secret_is_masked_on_the_screen_and_in_the_log(bench):
    body = "build: {script: {file: build.sh, secrets: [TOKEN]}}"
    bench.recipe("a", 'echo "error: Bearer $TOKEN"; echo "$TOKEN" >&2; exit 1', body)
    said = bench.refusal("a", env={"TOKEN": "s3cr3tvalue"})
    assert "Bearer ****" in said
    assert "s3cr3tvalue" not in said
    assert not [name for name, content in bench.snapshot().items() if b"s3cr3tvalue" in content]


def test_a_script_with_windows_line_ends_is_named(bench):
    bench.recipe("a", 'touch "$RESULT"\r')
    assert "build.sh has Windows line ends (CRLF)" in bench.refusal("a")


def test_a_downstream_test_that_cannot_run_is_skipped(bench):
    bench.recipe("a", 'touch "$RESULT"', "tests: [{downstream: absent}]")
    (test,) = bench.build("a")["packages"][0]["tests"]
    assert (test["name"], test["status"]) == ("downstream absent", "skipped")


def test_a_package_with_no_tests_is_called_untested(bench):
    bench.recipe("a", 'touch "$RESULT"')
    assert "untested" in bench.call("build", "a", "--variant=cpu", "--require-tests").said


def test_a_program_that_is_gone_from_the_cache_is_installed_again(tmp_path):
    cache = Cache(tmp_path)
    program = environment_with(["patchelf"], cache) / "bin/patchelf"
    shutil.rmtree(program.parent)
    environment_with(["patchelf"], cache)
    subprocess.run([program, "--version"], check=True)
