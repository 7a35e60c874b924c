"""`--install` into an environment that is in use."""

import json
import shutil
import subprocess

import pytest
from handmade import install_wheel, package

from feedstock_gen.build.environment_state import Marker
from feedstock_gen.channels import indexing, solver
from feedstock_gen.channels.programs import environment_with
from feedstock_gen.model.errors import WorkError
from feedstock_gen.tools.cache import Cache


def offer(bench, name, version="1.0", depends=(), files=None):
    """Puts a package into the channel that stands for conda-forge."""
    files = files or {f"share/{name}": version.encode()}
    package(files, name, "0", depends, version=version).pack(bench.root / "base")
    indexing.index(bench.root / "base")


def install(bench, name, prefix="env", **options):
    result = bench.call(
        "build", name, "--variant=cpu", "--json", "--install", bench.root / prefix, **options
    )
    changes = json.loads(result.stdout)["environment"]["changes"]
    return {change["name"]: change["action"] for change in changes}


def install_as_the_user(bench, spec):
    """Adds a package as conda does, and records the request."""
    prefix = bench.root / "env"
    there = [file.name.rsplit("-", 2)[0] for file in prefix.glob("conda-meta/*.json")]
    channels = [(bench.root / name).as_uri() for name in ("output", "base")]
    specs, virtual = [spec, *there], solver.virtual_packages()
    solver.install(solver.Solver(channels).solve(specs, "linux-64", virtual), prefix)
    with (prefix / "conda-meta/history").open("a") as history:
        history.write(f"==> 2026-01-01 00:00:00 <==\n# update specs: {[spec]}\n")


@pytest.fixture
def env(bench):
    """An environment with `a`, which needs `lib`."""
    offer(bench, "lib")
    script = 'echo real >$RESULT; echo "$PREFIX" >$RESULT.path'
    bench.recipe("a", script, "requirements: {run: [lib]}")
    assert install(bench, "a") == {"a": "added", "lib": "added"}
    return bench.root / "env"


def test_it_keeps_what_is_there_and_changes_only_what_it_must(bench, env):
    offer(bench, "app")
    install_as_the_user(bench, "app")
    offer(bench, "lib", "2.0")
    bench.write("env/share/mine", "mine")
    bench.recipe("b", "touch $RESULT", "requirements: {run: [lib]}")
    assert install(bench, "b") == {"b": "added"}
    assert {"a", "app", "b", "mine"} <= {path.name for path in (env / "share").iterdir()}
    assert (env / "share/lib").read_text() == "1.0"
    assert install(bench, "b") == {}


def test_a_change_that_it_needs_is_made_and_named(bench, env):
    offer(bench, "lib", "2.0")
    bench.recipe("b", "touch $RESULT", "requirements: {run: [lib >=2]}")
    said = bench.call("build", "b", "--variant=cpu", "--install", env).said
    assert "1.0 0 to 2.0 0" in said
    assert (env / "share/lib").read_text() == "2.0"
    assert (env / "share/a").exists()


@pytest.mark.parametrize("holder", ["package", "pin"])
def test_what_cannot_be_solved_together_changes_nothing(bench, env, holder):
    if holder == "pin":
        bench.write("env/conda-meta/pinned", "lib 1.*\r\n")
    else:
        offer(bench, "app", depends=["lib <2"])
        install_as_the_user(bench, "app")
    before = type(bench)(env).snapshot()
    offer(bench, "lib", "2.0")
    bench.recipe("b", "touch $RESULT", "requirements: {run: [lib >=2]}")
    assert "The environment was not touched" in bench.refusal("b", "--install", env)
    assert type(bench)(env).snapshot() == before


def test_missing_and_changed_files_are_repaired(bench, env):
    (env / "share/a").unlink()
    (env / "share/lib").write_text("9.9")
    assert install(bench, "a") == {"a": "repaired", "lib": "repaired"}
    assert [(env / "share" / name).read_text() for name in ("a", "lib")] == ["real\n", "1.0"]


@pytest.mark.parametrize("knows_its_path", [True, False], ids=["today's", "released"])
def test_a_moved_environment_is_mended(bench, env, knows_its_path):
    if not knows_its_path:
        bench.write("env/conda-meta/feedstock-gen", "")
    moved = env.rename(bench.root / "moved")
    assert install(bench, "a", "moved") == {"a": "repaired"}
    assert (moved / "share/a.path").read_text() == f"{moved}\n"
    assert Marker.read(moved).prefix == str(moved)


def test_an_edit_reaches_neither_the_cache_nor_a_later_build(bench, env):
    (env / "share/a").write_text("hack\n")
    shutil.rmtree(env)
    bench.recipe("c", "cp $PREFIX/share/a $RESULT", "requirements: {host: [a]}")
    bench.build("c")
    assert bench.result("c") == "real"


def test_the_links_into_the_cache_that_a_released_version_made_are_undone(bench, env):
    (record,) = env.glob("conda-meta/a-*.json")
    cached = f"{json.loads(record.read_text())['extracted_package_dir']}/share/a"
    (env / "share/a").unlink()
    (env / "share/a").hardlink_to(cached)
    assert install(bench, "a") == {"a": "repaired"}
    assert not (env / "share/a").samefile(cached)


def test_what_pip_installed_is_not_overwritten(bench, env):
    install_wheel(env, "extra", {"extra.py": b"from pip"})
    offer(bench, "extra")
    bench.recipe("b", "touch $RESULT", "requirements: {run: [extra]}")
    assert "pip uninstall extra" in bench.refusal("b", "--install", env)
    assert not (env / "share/b").exists()


def test_a_lost_mode_and_a_damaged_record_are_repaired(bench, env):
    (env / "share/lib").chmod(0o644)
    assert install(bench, "a") == {"lib": "repaired"}
    bench.recipe("b", "touch $RESULT")
    next(env.glob("conda-meta/a-*.json")).write_text("{")
    assert install(bench, "b") == {"a": "added", "b": "added"}
    assert json.loads(next(env.glob("conda-meta/a-*.json")).read_text())["name"] == "a"


def test_a_file_that_is_there_is_not_overwritten(bench, env):
    bench.write("env/share/b", "mine")
    bench.recipe("b", "echo b >$RESULT; echo b >$PREFIX/share/a")
    before = type(bench)(env).snapshot()
    assert "is a file of the package a" in bench.refusal("b", "--install", env)
    bench.recipe("b", "echo b >$RESULT")
    assert "is a file of no conda package" in bench.refusal("b", "--install", env)
    assert type(bench)(env).snapshot() == before


@pytest.mark.long
def test_what_micromamba_installed_is_kept_and_follows_a_move(bench, env, tmp_path):
    bench.recipe("app", 'echo "$PREFIX" >$RESULT')
    bench.build("app", "--output-dir", tmp_path / "theirs")
    tools = environment_with(["micromamba >=2", "ca-certificates"], Cache.at(), print, "linux-64")
    channels = [f"--channel={path}" for path in (tmp_path / "theirs", bench.root / "base")]
    command = [tools / "bin/micromamba", "install", "--yes", "--no-rc", "--prefix", env, *channels]
    subprocess.run([*command, "app"], env={"HOME": str(tmp_path)}, check=True)
    # Of a remote channel, it records the name alone.
    (record,) = env.glob("conda-meta/app-*.json")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"channel": "conda-forge"}))
    moved = env.rename(bench.root / "moved")
    assert install(bench, "a", "moved") == {"a": "repaired", "app": "repaired"}
    assert (moved / "share/app").read_text() == f"{moved}\n"


@pytest.mark.long
def test_an_environment_keeps_its_python(bench):
    bench.edit("variants/matrix.yaml", '["3.12"]', '["3.12", "3.13"]')
    bench.edit("variants/matrix.yaml", "./base", "conda-forge")
    bench.recipe("a", "touch $SP_DIR/a.py", "requirements: {host: [python], run: [python]}")
    env = bench.root / "env"
    bench.build("a", "--python=3.12", "--install", env)
    bench.write("env/lib/python3.12/site-packages/from_pip.py", "")
    assert install(bench, "a") == {}
    subprocess.run([env / "bin/python", "-c", "import a, from_pip"], check=True)
    assert "--python 3.12" in bench.refusal("a", "--python=3.13", "--install", env, code=2)


def test_a_project_moves_with_its_environment(bench, env):
    bench.recipe("b", "touch $RESULT")
    install(bench, "b")
    moved = type(bench)(bench.root.rename(bench.root.with_name("elsewhere")))
    assert install(moved, "b")["a"] == "repaired"
    assert (moved.root / "env/share/a.path").read_text() == f"{moved.root}/env\n"


def test_after_a_failed_fetch_the_cache_gives_no_earlier_build(bench, tmp_path, monkeypatch):
    monkeypatch.setenv("RATTLER_CACHE_DIR", str(tmp_path / "rattler"))
    bench.recipe("a", "echo old >$RESULT")
    install(bench, "a")
    bench.recipe("a", "echo new >$RESULT")
    bench.build("a")
    channels, (file,) = [(bench.root / "output").as_uri()], bench.packages()
    records = solver.Solver(channels).solve(["a"], "linux-64", solver.virtual_packages())
    away = file.rename(tmp_path / file.name)
    with pytest.raises(WorkError):
        solver.install(records, tmp_path / "failed")
    away.rename(file)

    bench.recipe("c", "cp $PREFIX/share/a $RESULT", "requirements: {host: [a]}")
    bench.build("c")
    assert bench.result("c") == "new"
