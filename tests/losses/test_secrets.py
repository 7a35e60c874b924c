"""No token of a source's URL reaches a package, and a licensed package stays where it is."""

import hashlib
import json

import pytest
from handmade import package
from workbench import Workbench

from feedstock_gen.build.source_tokens import masked_url
from feedstock_gen.tools.cache import Cache

TOKEN = "s3cr3tvalue"
DIGEST = hashlib.sha256(b"x").hexdigest()


def holders(bench):
    files = [*bench.unpacked("a").rglob("*"), *bench.root.glob("output/*/*.json")]
    return [file.name for file in files if file.is_file() and TOKEN.encode() in file.read_bytes()]


@pytest.mark.parametrize(
    "path", [f"/s.txt?private_token={TOKEN}", f"/dl/{TOKEN}/s.txt", f"/{TOKEN}.txt"]
)
def test_a_token_in_a_releases_url(bench, server, path):
    content = path.encode()
    server.files[path] = content
    source = {"url": server.url + path, "sha256": hashlib.sha256(content).hexdigest()}
    bench.recipe("a", "touch $RESULT", release=json.dumps({"sources": {"s": source}}))
    bench.build("a")
    assert holders(bench) == []


@pytest.mark.parametrize(
    ("context", "spelling"),
    [("{}", '${{ env.get("ACCESS") }}'), ("{access: " + TOKEN + "}", "${{ access }}")],
    ids=["environment", "context"],
)
def test_a_token_that_the_recipe_puts_into_a_url(bench, server, context, spelling):
    server.files[f"/s.txt?k={TOKEN}"] = b"x"
    source = f"source:\n  url: {server.url}/s.txt?k={spelling}\n  sha256: {DIGEST}"
    bench.recipe("a", "cp s.txt $RESULT", f"context: {context}\n{source}")
    bench.build("a", env={"ACCESS": TOKEN})
    assert bench.result("a") == "x"
    assert holders(bench) == []


def test_a_skipped_source_loses_its_token_and_other_text_stays(bench, server):
    server.files["/s.txt?download"] = b"x"
    bench.recipe(
        "a",
        "echo Jane Smith download >$RESULT",
        f"""context: {{author: Jane Smith, word: {TOKEN}, query: 'ids=1,2&t=${{{{ word }}}}'}}
source:
  - if: x86_64
    then: {{url: '{server.url}/s.txt?download', sha256: {DIGEST}}}
    else: {{url: '{server.url}/s.txt?a=1,2&b={TOKEN}&${{{{ query }}}}', sha256: {DIGEST}}}
tests:
  - script: grep '${{{{ author }}}} download' $PREFIX/share/a
about: {{summary: 'A download by ${{{{ author }}}}'}}""",
    )
    bench.build("a")
    assert holders(bench) == []
    about = json.loads((bench.unpacked("a") / "info/about.json").read_text())
    assert about["summary"] == "A download by Jane Smith"


@pytest.mark.quick
@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:pw@example.org/s.tgz", "https://REDACTED@example.org/s.tgz"),
        ("https://example.org/t/word/s.tgz", "https://example.org/t/REDACTED/s.tgz"),
        ("https://example.org/s.tgz?X-Amz-Signature=ab", "https://example.org/s.tgz?REDACTED"),
        ("https://example.org/s.tgz#word", "https://example.org/s.tgz#REDACTED"),
        ("https://example.org/glpat-xYzAbC_dEfGh/s.tgz", "https://example.org/REDACTED/s.tgz"),
        ("https://example.org/token/word/s.tgz", "https://example.org/token/REDACTED/s.tgz"),
        (
            "https://example.org/k=word/s.tgz;id=word",
            "https://example.org/k=REDACTED/s.tgz;REDACTED",
        ),
        ("https://example.org/Qw7Er5Ty3.tar.gz", "https://example.org/REDACTED.tar.gz"),
        ("https://example.org/lib2024/TensorRT-10.0rc1.x86_64.tgz",) * 2,
        ("https://example.org/v1.2.3/s.tgz", "https://example.org/v1.2.3/s.tgz"),
        ("ssh://git@example.org/a/b.git", "ssh://git@example.org/a/b.git"),
    ],
)
def test_what_is_masked(url, shown):
    assert masked_url(url) == shown


def test_a_licensed_package_is_held_back_from_any_project(bench, tmp_path):
    bench.recipe("a", "touch $RESULT")
    bench.edit("recipes/a/feedstock.yaml", "releases:", "needs_license: true\nreleases:")
    bench.build("a", "--accept-license")
    package(name="libnvinfer", build="h1234567_0", depends=()).pack(bench.root / "output")

    other, shop = Workbench.create(tmp_path / "other"), tmp_path / "shop"
    command = ("publish", "--output-dir", bench.root / "output", "--to", shop, "--json")
    results = json.loads(other.call(*command).stdout)["packages"]
    assert [each["status"] for each in results] == ["held back"] * 2
    assert not list(shop.rglob("*.conda"))
    other.call(*command, "--allow-licensed")
    assert len(list(shop.rglob("*.conda"))) == 2


@pytest.mark.long
def test_modules_that_the_script_compiles_hold_no_folder_of_this_machine(bench):
    bench.edit("variants/matrix.yaml", "./base", "conda-forge")
    script = "echo 'answer = 42' >$SP_DIR/a.py; $PYTHON -m compileall $SP_DIR/a.py"  # as pip does
    bench.recipe("a", script, "requirements: {host: [python], run: [python]}")
    bench.build("a")
    (compiled,) = bench.unpacked("a").rglob("a.*.pyc")
    assert b"/opt/feedstock-gen/" in compiled.read_bytes()
    assert bytes(Cache.at().work) not in compiled.read_bytes()
