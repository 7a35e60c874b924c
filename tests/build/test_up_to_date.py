"""What makes a job out of date, and what the output channel holds after it is built again."""

import json
import os
import shutil

import pytest
from support import unpack
from workbench import FOLDER_SOURCE, commit_all, sbom_of

from feedstock_gen.build import repacking
from feedstock_gen.channels import indexing
from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.tools.cache import Cache
from feedstock_gen.tools.fingerprints import Tree

NOARCH = """outputs:
  - package: {name: a-lib}
    build: {script: ['mkdir -p $PREFIX/lib; echo one >$PREFIX/lib/a']}
  - package: {name: a}
    build: {noarch: generic, script: ['mkdir -p $PREFIX/share; echo %s >$PREFIX/share/a']}"""


def test_variables_count_wherever_the_recipe_reads_them(bench):
    bench.recipe(
        "a",
        body="""build:
  script:
    content:
      - mkdir $PREFIX/share
      - echo $EARLY ${{ env.get("LATE") }} $(printf %s $TOKEN | wc -c) >$PREFIX/share/a
    env: {EARLY: '${{ env.get("EARLY") }}'}
    secrets: [TOKEN]""",
    )
    env = {"EARLY": "1", "LATE": "1", "TOKEN": "x"}
    bench.build("a", env=env)
    assert bench.build("a", env=env | {"UNRELATED": "1"})["up_to_date"]
    for name, expected in (("EARLY", "22 1 1"), ("LATE", "22 22 1"), ("TOKEN", "22 22 2")):
        env[name] = "22"
        bench.build("a", env=env)
        assert bench.result("a") == expected


def test_sources_count_wherever_they_lie(bench, tmp_path):
    bench.recipe(
        "a",
        'cat outer linked repo/v | xargs >"$RESULT"',
        "source: [{path: ../../ext}, {git: ../../../repo, branch: main, target_directory: repo}]",
    )
    files = [bench.root / "ext/outer", tmp_path / "target", tmp_path / "repo/v"]
    for file in files:
        file.parent.mkdir(exist_ok=True)
        file.write_text("0\n")
    (bench.root / "ext/linked").symlink_to(tmp_path / "target")
    commit_all(tmp_path / "repo")
    bench.build("a")
    assert bench.build("a")["up_to_date"]
    for file, expected in zip(files, ("1 0 0", "1 1 0", "1 1 1"), strict=True):
        file.write_text("1\n")
        if file.name == "v":
            commit = commit_all(tmp_path / "repo")
        bench.build("a")
        assert bench.result("a") == expected
    assert commit in [c.get("version") for c in sbom_of(*bench.packages())["components"]]


def test_the_project_itself_can_be_the_source(bench):
    bench.recipe("a", 'test ! -L v -a ! -e junk; cp v "$RESULT"', "source: {path: ../..}")
    bench.write("v", "one")
    bench.write(".gitignore", "junk\noutput\n")
    commit_all(bench.root)
    bench.write("junk", "")
    bench.build("a")
    bench.write("junk", "changed")
    assert bench.build("a")["up_to_date"]
    bench.write("v", "two")
    bench.build("a")
    assert bench.result("a") == "two"


def test_what_cannot_be_known_is_built_again(bench):
    bench.recipe("a", 'cp "$RECIPE_DIR/../../notes" "$RESULT"')
    for text in ("one", "two"):
        bench.write("notes", text)
        assert "built every time: a script reads above" in bench.build("a")["said"]
        assert bench.result("a") == text


def test_a_source_that_is_edited_and_restored_during_the_build(bench):
    file = bench.root / "s/v"
    bench.write("s/v", "one")
    bench.recipe("a", f'cp s/v "$RESULT"; printf one >{file}', release=FOLDER_SOURCE)
    given = f"--source=s={file.parent}"
    assert "changed during the build" in bench.build("a", given)["said"]
    assert not bench.build("a", given)["up_to_date"]


def test_a_named_pipe_is_named(bench):
    bench.recipe("a", "true", release=FOLDER_SOURCE)
    bench.write("s/v", "")
    os.mkfifo(bench.root / "s/pipe")
    assert "s/pipe is a named pipe" in bench.refusal("a", f"--source=s={bench.root}/s", code=2)
    (bench.root / "s/pipe").rename(bench.root / "recipes/a/pipe")
    assert "a/pipe is a named pipe" in bench.refusal("a", f"--source=s={bench.root}/s")


def test_an_indirect_dependency_on_the_build_platform_counts(bench):
    bench.recipe("a", 'echo one >"$RESULT"')
    bench.recipe("b", 'touch "$RESULT"', "requirements: {run: [a]}")
    bench.recipe("c", 'cp "$BUILD_PREFIX/share/a" "$RESULT"', "requirements: {build: [b]}")
    cross = ("c", "--platform=linux-aarch64")
    bench.build("a"), bench.build("b"), bench.build(*cross)
    assert bench.build(*cross)["up_to_date"]
    bench.recipe("a", 'echo two >"$RESULT"')
    bench.build("a"), bench.build(*cross)
    assert bench.result("c") == "two"


def test_a_discarded_experiment_is_moved_aside_and_cannot_win(bench, tmp_path):
    bench.recipe("a", 'cp s/v "$RESULT"', release=FOLDER_SOURCE)
    bench.recipe("c", 'cp "$PREFIX/share/a" "$RESULT"', "requirements: {host: [a]}")
    for content in ("good", "experiment", "good"):
        bench.write("s/v", content)
        job = bench.build("a", f"--source=s={bench.root}/s")
    (replaced,) = job["replaced"]
    aside = bench.root / "output" / replaced["moved_to"]
    assert (unpack(aside, tmp_path / "x") / "share/a").read_text() == "experiment"
    assert aside.with_suffix(".cdx.json").exists()
    assert len(list(bench.root.glob("output/linux-64/a-*"))) == 2
    bench.build("c")
    assert bench.result("c") == "good"


def test_an_output_folder_of_the_first_release_keeps_its_other_packages(bench):
    """Its packages record no variant, its receipts are lists, and it may hold rival builds."""
    bench.recipe("a", 'touch "$RESULT"')
    bench.build("a")
    (ours,) = bench.packages()
    index = PackageFile.read(ours).info("index.json")
    for build in ("cpu_h0000000_0", "cpu_fast_h0000000_0", "cuda130_h0000000_200"):
        old = shutil.copy(ours, ours.with_name(f"a-1.0-{build}.conda"))
        info = {
            "index": index | {"build": build},
            "about": {"extra": {"feedstock_gen_recipe": "a"}},
        }
        repacking.edit_info(
            old, {f"info/{k}.json": json.dumps(v).encode() for k, v in info.items()}.get
        )
    indexing.index(bench.root / "output")
    bench.write(f"output/.feedstock-gen/receipts/{'0' * 64}.json", "[]")

    said = bench.call("build", "a", "--variant=cpu").said
    assert "Up to date" in said
    assert "Replaced" in said and "a-1.0-cpu_h0000000_0.conda" in said
    listed = json.loads((ours.parent / "repodata.json").read_text())["packages.conda"]
    kept = {ours.name, "a-1.0-cpu_fast_h0000000_0.conda", "a-1.0-cuda130_h0000000_200.conda"}
    assert set(listed) == {path.name for path in bench.packages()} == kept


def test_a_noarch_file_has_one_owner(bench):
    bench.recipe("a", head="recipe: {name: a}", body=NOARCH % "old")
    shop, other = bench.root / "shop", "--platform=linux-aarch64"
    bench.build("a", "--platform=linux-64")
    bench.call("publish", "--to", shop)
    (noarch,) = bench.packages("a-1*")
    first = noarch.read_bytes()
    bench.build("a", other)
    bench.call("publish", "--to", shop)
    assert noarch.read_bytes() == first
    assert bench.build("a", "--platform=linux-64")["up_to_date"]
    assert not bench.build("a", "--platform=linux-64", "--force")["up_to_date"]
    assert bench.build("a", other)["up_to_date"]

    bench.recipe("a", head="recipe: {name: a}", body=NOARCH % "new")
    assert "stays as its owner, a_linux-64_cpu, made it" in bench.build("a", other)["said"]


@pytest.mark.quick
def test_a_large_folder_is_read_once_and_any_write_shows(tmp_path, monkeypatch):
    monkeypatch.setattr("feedstock_gen.tools.fingerprints._SETTLED_NANOSECONDS", -(10**12))
    cache, file = Cache(tmp_path / "cache"), tmp_path / "source/large"
    file.parent.mkdir()
    file.write_bytes(bytes(2**25))
    (file.parent / "loop").symlink_to(".")
    first, before = Tree(file.parent).digest(cache), file.stat()
    with monkeypatch.context() as patch:
        patch.setattr("feedstock_gen.tools.fingerprints.sha256_of", None)
        assert Tree(file.parent).digest(cache) == first
    file.write_bytes(b"x" + bytes(2**25 - 1))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert Tree(file.parent).digest(cache) != first


def test_what_a_script_reads_by_its_absolute_path_counts_and_what_it_writes_does_not(
    bench, tmp_path
):
    read, written = tmp_path / "sdk/version", tmp_path / "notes"
    bench.recipe("a", f"cat {read.parent}/* >$RESULT || true; echo built >>{written}")
    bench.build("a")
    written.unlink()
    assert bench.build("a")["up_to_date"]
    read.parent.mkdir()
    for text in ("one", "two"):
        read.write_text(text)
        bench.build("a")
        assert bench.result("a") == text


def test_a_script_that_downloads_is_built_every_time(bench, server):
    bench.recipe("a", f"/usr/bin/curl -s --noproxy '*' {server.url}/latest >$RESULT")
    for text in ("one", "two"):
        server.files["/latest"] = text.encode()
        assert "a script runs `curl`" in bench.build("a")["said"]
        assert bench.result("a") == text
