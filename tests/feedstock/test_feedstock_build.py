"""`check`, `build` and `verify` in a feedstock that feedstock-gen did not generate."""

import hashlib
import json
import tarfile
from pathlib import Path

import pytest
from support import unpack

RECIPE = """\
context:
  version: "1.0"
recipe:
  name: comet
  version: ${{{{ version }}}}
source:
  url: https://example.invalid/comet-${{{{ version }}}}.tar.gz
  sha256: {sha256}
  patches:
    - greeting.patch
outputs:
  - package:
      name: libcomet
    build:
      string: ${{{{ flavor }}}}_h${{{{ hash }}}}_0
      script: build.sh
    requirements:
      host: [{host}]
    tests:
      - script: grep patched $PREFIX/share/comet.txt
  - package:
      name: comet-data
    build:
      noarch: generic
      script: mkdir $PREFIX/data; touch $PREFIX/data/comet
"""
PATCH = "--- a/greeting\n+++ b/greeting\n@@ -1 +1 @@\n-plain\n+patched\n"
SCRIPT = 'mkdir -p "$PREFIX/share"\necho "$(cat greeting) $flavor" > "$PREFIX/share/comet.txt"\n'


@pytest.fixture
def comet(feedstock, tmp_path):
    (tmp_path / "greeting").write_text("plain\n")
    feedstock.archive = tmp_path / "comet-1.0.tar.gz"
    with tarfile.open(feedstock.archive, "w:gz") as archive:
        archive.add(tmp_path / "greeting", "comet-1.0/greeting")
    sha256 = hashlib.sha256(feedstock.archive.read_bytes()).hexdigest()
    feedstock.write("recipe/recipe.yaml", RECIPE.format(sha256=sha256, host=""))
    feedstock.write("recipe/greeting.patch", PATCH)
    feedstock.write("recipe/build.sh", SCRIPT)
    (feedstock.root / "recipe/conda_build_config.yaml").unlink()
    feedstock.write("recipe/variants.yaml", "flavor: [sweet, sour]\n")
    return feedstock


def build(comet, *options):
    source = f"--source=comet={comet.archive}"
    (job,) = comet.json("build", "--variant=cpu_sour", source, *options)["jobs"]
    return job


def test_a_job_is_built_as_planned_and_no_file_changes(comet, tmp_path):
    before = comet.snapshot()
    job = build(comet)
    files = {Path(package["file"]).stem: package for package in job["packages"]}
    assert sorted(files) == sorted(job["planned"])
    (library,) = (
        package for name, package in files.items() if name.startswith("libcomet-1.0-sour")
    )
    assert [test["status"] for test in library["tests"]] == ["passed"]
    assert (
        unpack(library["file"], tmp_path / "x") / "share/comet.txt"
    ).read_text() == "patched sour\n"
    assert json.loads((tmp_path / "x/info/hash_input.json").read_text())["channel_sources"]
    assert {k: v for k, v in comet.snapshot().items() if not k.startswith("output/")} == before

    assert build(comet)["up_to_date"]
    comet.run("-C", "recipe", "verify", "output", "--archive-only")


@pytest.mark.slow
def test_packages_in_the_output_folder_and_in_more_channels_are_found(comet, sandbox):
    comet.edit("recipe/recipe.yaml", "host: []", "host: [tiny]")
    comet.edit("recipe/build.sh", "mkdir", 'test -f "$PREFIX/share/tiny.txt"\nmkdir')
    check = comet.run("check", "--variant=cpu_sour", f"--source=comet={comet.archive}", code=1)
    assert "no channel has 'tiny'" in check.stdout

    sandbox.add_tiny_recipe()
    sandbox.run("build", "tiny", "--variant=cpu", "--output-dir", comet.root / "output")
    with_own_channels = build(comet)
    (comet.root / "output").rename(comet.root / "elsewhere")
    with_more = build(comet, "--channel", comet.root / "elsewhere")
    for job in (with_own_channels, with_more):
        assert {Path(package["file"]).stem for package in job["packages"]} == set(job["planned"])
    assert with_more["planned"] != with_own_channels["planned"]


def test_a_failed_check_keeps_a_package_out_until_it_is_waived(comet):
    leak = (
        'mkdir -p "$PREFIX/lib/pkgconfig"; echo "-I$SRC_DIR/x" > "$PREFIX/lib/pkgconfig/comet.pc"\n'
    )
    comet.write("recipe/build.sh", SCRIPT + leak)
    refusal = comet.run("build", "--variant=cpu_sour", f"--source=comet={comet.archive}", code=1)
    assert "add a waiver under `promises:` in recipe/feedstock.yaml" in refusal.stderr
    assert not list(comet.root.glob("output/*/*.conda"))

    waiver = {"check": "build paths", "files": "*comet.pc", "reason": "Nothing reads it."}
    comet.write("recipe/feedstock.yaml", json.dumps({"promises": {"waivers": [waiver]}}))
    checks = [check for package in build(comet)["packages"] for check in package["checks"]]
    assert [check["name"] for check in checks if check["status"] == "waived"] == ["build paths"]
