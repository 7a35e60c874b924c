"""`build` gives the files that stock rattler-build gives, and hides what that hides."""

import json
import os
import random
import shutil
import stat
import subprocess

import pytest
from channel_support import make_package
from support import unpack
from workbench import commit_all

from feedstock_gen.channels import indexing
from feedstock_gen.channels.programs import environment_with
from feedstock_gen.tools.cache import Cache

COMMANDS = [
    'mkdir -p "$PREFIX/share/a"',
    'cp -a tree "$PREFIX/share/a/"',
    'echo "$PREFIX/lib $CMAKE_GENERATOR $# $(echo $- | tr -d x)" >"$PREFIX/share/a/settings"',
    """printf 'x\\0%s/share\\0' "$PREFIX" >"$PREFIX/share/a/binary\"""",
    'cat "$RECIPE_DIR/outside" >"$PREFIX/share/a/mark"',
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
SHAPES = ["single", "staging", "pinned"]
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
    bench.write("private/note", "the job's own")
    (folder / "outside").symlink_to(
        choices.choice(["../../private/note", bench.root / "private/note"])
    )
    shape = SHAPES[seed % len(SHAPES)]
    script = script or (None if shape == "single" else file)
    making = {"source": source} | ({"build": {"script": script}} if script else {})
    head, recipe = "package: {name: a, version: '1.0'}", making
    if shape != "single":
        head = "recipe: {name: a, version: '1.0'}"
        recipe = {"outputs": random_outputs(making, choices, staging=shape == "staging")}
    body = "".join(f"{key}: {json.dumps(value)}\n" for key, value in recipe.items())
    bench.recipe("a", body=body, head=head)
    return f"{head}\n{body}"


def random_outputs(making, choices, *, staging):
    """`a` has the tree, and `a-tool` is built against it and against the project's `dep`."""
    pin = choices.choice(["exact=True", "upper_bound='x.x'"])
    tool = {
        "package": {"name": "a-tool"},
        "requirements": {"host": [f"${{{{ pin_subpackage('a', {pin}) }}}}", "dep"]},
        "build": {"script": ["cat $PREFIX/share/a/mark $PREFIX/share/dep >$PREFIX/share/tool"]},
    }
    if not staging:
        return choices.sample([{"package": {"name": "a"}, **making}, tool], 2)
    inheriting = [
        {"package": {"name": name}, "inherit": "a-build", "build": {"files": files}}
        for name, files in {"a": ["share/a/**"], "a-tree": ["share/a/tree/sub/**"]}.items()
    ]
    return [{"staging": {"name": "a-build"}, **making}, *choices.sample([*inheriting, tool], 3)]


def add_namesakes(bench):
    """The project builds `dep`, and its channel has a later `dep` and a later build of `a`."""
    bench.recipe("dep", 'echo "from the project" >"$RESULT"')
    bench.build("dep")
    make_package(bench.root / "base", "dep", version="9.0")
    make_package(bench.root / "base", "a", build="h0_9", build_number=9)
    indexing.index(bench.root / "base")


def packages_in(channel, scratch):
    return {
        file.name.rsplit("-", 2)[0]: files_of(unpack(file, scratch / file.name))
        for file in channel.glob("*/a-*.conda")
    }


def files_of(folder):
    """Gives each file's mode and bytes, with the build's own prefix taken out."""
    found = {}
    for entry in json.loads((folder / "info/paths.json").read_text())["paths"]:
        path, prefix = folder / entry["_path"], entry.get("prefix_placeholder", "no prefix")
        content = os.readlink(path) if path.is_symlink() else None
        if content is None and path.is_file():
            content = path.read_bytes().replace(prefix.encode(), b"PREFIX")
        found[entry["_path"]] = stat.filemode(path.lstat().st_mode), entry.get("file_mode"), content
    link = folder / "info/recipe/outside"
    return found | {"the recipe's link": link.is_symlink() and os.readlink(link)}


@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(6, 44))]
)
def test_a_generated_recipe_gives_the_same_files_both_ways(bench, rattler_build, tmp_path, seed):
    plain = random_recipe(bench, seed)
    if "outputs" in plain:
        add_namesakes(bench)
        shutil.copytree(bench.root / "output", tmp_path / "built")
    bench.build("a")
    bench.write("recipes/a/recipe.yaml", plain)
    options = ["--recipe=recipes/a", f"--output-dir={tmp_path}/stock"]
    options += [
        f"--channel={each}" for each in (tmp_path / "built", bench.root / "base") if each.exists()
    ]
    subprocess.run([rattler_build.path, "build", *options], cwd=bench.root, check=True)
    # By their files, since the program's 0.63 gives a staging recipe another hash.
    theirs = packages_in(tmp_path / "stock", tmp_path / "theirs")
    assert len(theirs["a"]) > 8
    assert packages_in(bench.root / "output", tmp_path / "ours") == theirs
    if "outputs" in plain:
        assert theirs["a-tool"]["share/tool"][2] == b"the job's ownfrom the project\n"


def stock_build(bench, rattler_build, name, body="", *channels):
    """Builds a recipe's folder with the stock program. Gives its unpacked package, or None."""
    bench.write(f"recipes/{name}/recipe.yaml", f"package: {{name: {name}, version: '1.0'}}\n{body}")
    output = bench.root.parent / "stock"
    options = [f"--recipe=recipes/{name}", f"--output-dir={output}"]
    options += [f"--channel=./{channel}" for channel in (*channels, "base")]
    if subprocess.run([rattler_build.path, "build", *options], cwd=bench.root).returncode:
        return None
    return unpack(next(output.glob("*/*.conda")), bench.root.parent / "theirs")


def test_values_reach_the_script_as_typed(bench, rattler_build):
    values = ["True", "+1", "1_0.5", "0x10", "1.10", "010", "1e3", "2024-02-30", "no", "NULL"]
    env = ", ".join(f"V{number}: {value}" for number, value in enumerate(values))
    body = f"build: {{script: {{file: build.sh, env: {{{env}}}}}}}"
    bench.recipe("a", f'echo {" ".join(f"$V{n}" for n in range(len(values)))} >"$RESULT"', body)
    bench.build("a")
    stock = stock_build(bench, rattler_build, "a", body)
    assert bench.result("a") == (stock / "share/a").read_text().strip() == " ".join(values)


def test_a_link_to_private_files_stays_a_link(bench):
    bench.recipe("a", 'touch "$RESULT"')
    bench.write("private/key", "TOPSECRET")
    (bench.root / "recipes/a/notes").symlink_to("../../private")
    bench.build("a")
    files = [path for path in bench.unpacked("a").rglob("*") if path.is_file()]
    assert files and not any(b"TOPSECRET" in path.read_bytes() for path in files)


@pytest.mark.parametrize("source", ["../../tool/run", "../../tool"])
def test_a_sources_mode_is_an_input(bench, source):
    bench.recipe("a", 'stat -c %a run >"$RESULT"', f"source: {{path: {source}}}")
    bench.write("tool/run", "#!/bin/sh\n")
    for mode in (0o755, 0o750):
        (bench.root / "tool/run").chmod(mode)
        bench.build("a")
        assert bench.result("a") == f"{mode:o}"


@pytest.mark.parametrize("file", ["__pycache__/a.pyc", "taken-back.log"])
def test_whatever_rattler_build_copies_of_a_source_is_an_input(bench, file):
    bench.recipe("a", f'cp {file} "$RESULT"', "source: {path: src}")
    if file.endswith(".log"):
        bench.write("recipes/a/src/.gitignore", "*.log\n")
        bench.write("recipes/a/src/.condapackageignore", f"!{file}\n")
    commit_all(bench.root)
    for text in ("one", "two"):
        bench.write(f"recipes/a/src/{file}", text)
        bench.build("a")
        assert bench.result("a") == text


def test_a_package_that_fits_one_output_wins_there_and_hides_nothing_from_another(bench):
    add_namesakes(bench)
    outputs = [
        {
            "package": {"name": name},
            "requirements": {"host": [spec]},
            "build": {"script": [f"cp $PREFIX/share/dep $PREFIX/share/{name}"]},
        }
        for name, spec in {"any": "dep", "new": "dep >=2"}.items()
    ]
    bench.recipe("b", body=f"outputs: {json.dumps(outputs)}", head="recipe: {name: b}")
    bench.build("b")
    assert bench.result("any") == "from the project" != bench.result("new")


def test_a_secret_is_masked_on_the_screen_and_in_the_log(bench):
    body = "build: {script: {file: build.sh, secrets: [TOKEN]}}"
    bench.recipe("a", 'echo "error: Bearer $TOKEN"; echo "$TOKEN" >&2; exit 1', body)
    said = bench.refusal("a", env={"TOKEN": "s3cr3tvalue"})
    assert "Bearer ***" in said
    assert "s3cr3tvalue" not in said
    assert not [name for name, content in bench.snapshot().items() if b"s3cr3tvalue" in content]


def test_a_script_with_windows_line_ends_is_named(bench, rattler_build):
    bench.recipe("a", 'touch "$RESULT"\r')
    assert "build.sh has Windows line ends (CRLF)" in bench.refusal("a")
    assert os.listdir(stock_build(bench, rattler_build, "a") / "share") == ["a\r"]


def test_a_downstream_test_that_cannot_run_is_skipped(bench, rattler_build):
    body = "tests: [{downstream: absent}]"
    bench.recipe("a", 'touch "$RESULT"', body)
    (test,) = bench.build("a")["packages"][0]["tests"]
    assert (test["name"], test["status"]) == ("downstream absent", "skipped")
    assert stock_build(bench, rattler_build, "a", body)


def test_a_package_that_does_not_fit_hides_nothing(bench, rattler_build):
    add_namesakes(bench)
    body = "requirements: {host: [dep >=2], run: [dep >=2]}\ntests: [{script: 'true'}]"
    bench.recipe("b", 'touch "$RESULT"', body)
    assert [test["status"] for test in bench.build("b")["packages"][0]["tests"]] == ["passed"]
    assert stock_build(bench, rattler_build, "b", body, "output") is None


def test_a_package_has_no_bytecode_of_the_recipe_and_no_local_path(bench, rattler_build):
    bench.recipe("a", 'echo "$PREFIX" >"$RESULT"')
    bench.write("recipes/a/__pycache__/helper.pyc", "")
    bench.build("a")
    ours, theirs = bench.unpacked("a"), stock_build(bench, rattler_build, "a")
    assert [(each / "info/recipe/__pycache__").exists() for each in (ours, theirs)] == [False, True]
    assert (ours / "share/a").read_text().startswith("/opt/feedstock-gen/")
    assert (theirs / "share/a").read_text().startswith(str(bench.root.parent))


def test_a_package_with_no_tests_is_called_untested(bench):
    bench.recipe("a", 'touch "$RESULT"')
    assert "untested" in bench.call("build", "a", "--variant=cpu", "--require-tests").said


def test_a_program_that_is_gone_from_the_cache_is_installed_again(tmp_path):
    cache = Cache(tmp_path)
    program = environment_with(["patchelf"], cache) / "bin/patchelf"
    shutil.rmtree(program.parent)
    environment_with(["patchelf"], cache)
    subprocess.run([program, "--version"], check=True)


def feedstock_with_channel_sources(bench, recipe):
    shutil.rmtree(bench.root / "variants", ignore_errors=True)
    indexing.index(bench.root / "base")
    bench.write(
        ".ci_support/linux_64_.yaml", f"channel_sources: ['{(bench.root / 'base').as_uri()}']"
    )
    bench.write("recipe/recipe.yaml", recipe)


def test_an_earlier_build_does_not_replace_a_sibling_that_is_needed_indirectly(bench):
    make_package(bench.root / "base", "plug", depends=["lib"])
    for version in ("2.0", "1.0"):
        recipe = f"""recipe: {{name: lib, version: '{version}'}}
outputs:
  - package: {{name: lib}}
    build: {{script: ['mkdir $PREFIX/share', 'echo {version} >$PREFIX/share/lib']}}
  - package: {{name: tool}}
    requirements: {{host: [lib, plug]}}
    build: {{script: ['cp $PREFIX/share/lib $PREFIX/share/tool']}}"""
        feedstock_with_channel_sources(bench, recipe)
        bench.build("lib")
    assert bench.result("tool") == "1.0"


def test_what_the_project_built_also_wins_where_a_run_export_asks_for_it(bench):
    add_namesakes(bench)
    make_package(bench.root / "base", "cc", info={"run_exports.json": {"strong": ["dep"]}})
    recipe = """package: {name: b, version: '1.0'}
requirements: {build: [cc]}
build: {script: ['cp $PREFIX/share/dep $PREFIX/share/b']}"""
    feedstock_with_channel_sources(bench, recipe)
    bench.build("b")
    assert bench.result("b") == "from the project"
