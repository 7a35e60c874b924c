"""Sources that a recipe itself lists, with patches: `check` probes them, --source replaces them."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from workbench import sbom_of

PATCH = "--- a/v\n+++ b/v\n@@ -1,2 +1,2 @@\n-plain\n+patched\n same\n"


@pytest.fixture
def archive(bench, server):
    bench.write("upstream/v", "plain\nsame\n")
    bench.write("upstream/origin", "archive")
    path = Path(shutil.make_archive(bench.root / "saved", "gztar", bench.root, "upstream"))
    bench.write("recipes/a/mend.patch", PATCH)
    bench.recipe(
        "a",
        'echo $(head -1 v) $(cat origin) >"$RESULT"',
        f"""source:
  - if: win
    then: {{url: '{server.url}/windows.zip', sha256: {"b" * 64}}}
    else:
      url: {server.url}/lib-${{{{ version }}}}.tar.gz
      sha256: {hashlib.sha256(path.read_bytes()).hexdigest()}
      patches: [mend.patch]""",
    )
    return path


def test_check_probes_the_url_and_the_patches(bench, server, archive):
    check = ("check", "a", "--variant=cpu")
    said = " ".join(bench.call(*check, code=1).said.split())
    assert "/lib-1.0.tar.gz does not answer. Pass it with --source source=PATH" in said
    bench.call(*check, f"--source=source={archive}")
    server.files["/lib-1.0.tar.gz"] = archive.read_bytes()
    bench.call(*check)
    (bench.root / "recipes/a/mend.patch").unlink()
    assert "mend.patch does not exist" in " ".join(bench.call(*check, code=1).said.split())


def test_a_file_or_a_folder_takes_its_place_and_is_patched(bench, server, archive):
    bench.build("a", f"--source=lib={archive}")
    assert bench.result("a") == "patched archive"

    bench.write("upstream/origin", "folder")
    job = bench.build("a", f"--source=a={bench.root}/upstream")
    assert bench.result("a") == "patched folder"
    extra = json.loads((bench.unpacked("a") / "info/about.json").read_text())["extra"]
    assert extra["feedstock_gen_replaced_sources"].startswith("a/ sha256:")
    assert bench.build("a", f"--source=a={bench.root}/upstream")["up_to_date"]
    assert len(job["replaced"]) == 1
    assert server.requests == []


def test_the_sbom_has_the_url_and_the_patch(bench, server, archive):
    server.files["/lib-1.0.tar.gz"] = archive.read_bytes()
    source, patch = sorted(
        sbom_of(bench.build("a")["packages"][0]["file"])["components"], key=lambda c: c["name"]
    )
    assert source["externalReferences"][0]["url"] == f"{server.url}/lib-1.0.tar.gz"
    assert source["hashes"][0]["content"] == hashlib.sha256(archive.read_bytes()).hexdigest()
    assert patch["hashes"][0]["content"] == hashlib.sha256(PATCH.encode()).hexdigest()


def test_a_wrong_name_or_file_is_refused(bench, archive):
    assert "no source 'sauce'" in bench.refusal("a", f"--source=sauce={archive}", code=2)
    archive.write_bytes(b"other")
    assert "which is not listed" in bench.refusal("a", f"--source=source={archive}")
