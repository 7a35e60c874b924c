"""`bump`, on the real package index and on files of our own."""

import difflib
import hashlib
import re
import shutil
import subprocess
import zipfile

import pytest

from feedstock_gen.maintain.bump import bump
from feedstock_gen.maintain.hashing import Hasher
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.tools.cache import Cache

FEEDSTOCK = "recipes/onnxruntime-prebuilt/feedstock.yaml"


def keep_only(sandbox, *kept):
    """Takes every other release out of the prebuilt recipe, and makes the first the default."""
    text = (sandbox.root / FEEDSTOCK).read_text()
    for match in re.finditer(r'^  "([\d.]+)":\n(    .*\n)+', text, re.MULTILINE):
        text = text if match[1] in kept else text.replace(match[0], "")
    sandbox.write(FEEDSTOCK, re.sub("default_release: .*", f'default_release: "{kept[0]}"', text))


@pytest.mark.long
def test_what_a_real_wheel_needs_is_read_from_it(sandbox, project):
    keep_only(sandbox, "1.16.3")
    before = (sandbox.root / FEEDSTOCK).read_text().splitlines()
    output = sandbox.run("bump", "onnxruntime-prebuilt", "1.23.2").stdout
    assert "+ 1.23.2 linux-64 cuda129_tensorrt" in output

    after = (sandbox.root / FEEDSTOCK).read_text().splitlines()
    removed = [line for line in difflib.ndiff(before, after) if line.startswith("- ")]
    assert removed == ["- build_number: 1", '- default_release: "1.16.3"']
    release = sandbox.load().recipe(prebuilt=True).feedstock.releases["1.23.2"]
    works = {name: need.works for name, need in release.libraries.items()}
    assert works == {"cudnn": ">=9,<10", "tensorrt": ">=10,<11"}
    gpu = release.wheels[1]
    assert (gpu.cuda, gpu.kernels["linux-64"].ptx) == (">=12.2,<13", ("90",))
    assert gpu.kernels["linux-64"].machine_code == ("60", "70", "75", "80", "86", "90a")
    assert release.wheels == project.recipe(prebuilt=True).feedstock.releases["1.23.2"].wheels
    sandbox.run("render", "--check")


@pytest.mark.skipif(not shutil.which("cc"), reason="the stand-in wheel takes a C compiler")
def test_a_wheel_without_tensorrt_or_a_cpu_twin_claims_neither(sandbox, tmp_path):
    """The wheel is a stand-in: one empty library that links an empty libcudart.so.12."""
    link = ["cc", "-shared", "-nostdlib", "-Wl,--no-as-needed", "-xc", "/dev/null", "-xnone"]
    cudart, provider = tmp_path / "libcudart.so.12", tmp_path / "libprovider.so"
    subprocess.run([*link, f"-Wl,-soname,{cudart.name}", "-o", cudart], check=True)
    subprocess.run([*link, cudart, "-o", provider], check=True)
    name = "onnxruntime_gpu-1.16.9-cp311-cp311-manylinux_2_28_x86_64.whl"
    with zipfile.ZipFile(tmp_path / name, "w") as wheel:
        wheel.write(provider, "onnxruntime/capi/libprovider.so")

    keep_only(sandbox, "1.30.0", "1.16.3")
    arguments = ("bump", "onnxruntime-prebuilt", "1.16.9", "--cache-dir", tmp_path / "cache")
    env = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path)}
    output = sandbox.run(*arguments, env=env).stdout
    assert "no Linux wheel of onnxruntime 1.16.9" in output
    assert "records no minor version" in output
    (gpu,) = sandbox.load().recipe(prebuilt=True).feedstock.releases["1.16.9"].wheels
    assert (gpu.cuda, gpu.kernels) == (">=12.0,<13", {})
    options = ("--prebuilt", "--release=1.16.9", "--variant=cuda129_tensorrt", "--dry-run")
    assert "does not link TensorRT" in sandbox.run("build", *options, code=2).stderr


def test_the_build_number_starts_again_with_a_new_default_release(sandbox):
    sandbox.add_tiny_recipe(feedstock="build_number: 3  # rebuilt\n")
    sandbox.edit("recipes/tiny/feedstock.yaml", "releases: {'1.0': {}}", "releases:\n  '1.0': {}")
    sandbox.run("bump", "tiny", "0.9")
    assert sandbox.load().recipe("tiny").feedstock.build_number == 3
    assert "starts again" in sandbox.run("bump", "tiny", "1.1").stdout
    assert (
        "build_number: 0  # rebuilt" in (sandbox.root / "recipes/tiny/feedstock.yaml").read_text()
    )


def sha256_of_text(text):
    return hashlib.sha256(text.encode()).hexdigest()


OLD_HASH, NEW_HASH = sha256_of_text("1.0"), sha256_of_text("1.1")


def write_source(sandbox, folder, file, pin, release="{}"):
    """Gives the tiny recipe a source with a patch, written in recipe.in.yaml."""
    for version in ("0.9", "1.0", "1.1"):
        (folder / f"tiny-{version}.tar.gz").write_text(version)
    source = f"source:\n  url: {folder.as_uri()}/{file}\n  {pin}\n  patches: [fix.patch]\n"
    sandbox.add_tiny_recipe(tests=source, feedstock=f"releases:\n  '1.0': {release}\n")


def test_a_source_in_the_recipe_gets_its_new_hash(sandbox, tmp_path):
    write_source(sandbox, tmp_path, "tiny-${{ version }}.tar.gz", f"sha256: {OLD_HASH}")
    output = sandbox.run("bump", "tiny", "1.1", "--cache-dir", tmp_path / "cache").stdout
    assert "1.0 no longer builds" in output
    rendered = (sandbox.root / "recipes/tiny/recipe.yaml").read_text()
    assert NEW_HASH in rendered
    assert OLD_HASH not in rendered


def test_a_hash_in_the_context_is_kept_for_each_release(sandbox, tmp_path):
    context = f"{{context: {{digest: {OLD_HASH}}}}}"
    write_source(sandbox, tmp_path, "tiny-${{ version }}.tar.gz", "sha256: ${{ digest }}", context)
    sandbox.run("bump", "tiny", "1.1", "--cache-dir", tmp_path / "cache")
    releases = sandbox.load().recipe("tiny").feedstock.releases
    digests = {version: each.context["digest"] for version, each in releases.items()}
    assert digests == {"1.0": OLD_HASH, "1.1": NEW_HASH}


@pytest.mark.parametrize(
    ("file", "pin", "version", "code", "words"),
    [
        ("tiny-1.0.tar.gz", f"sha256: {OLD_HASH}", "1.1", 2, "from the source of 1.0"),
        ("tiny-${{ version }}.tar.gz", f"md5: {'a' * 32}", "1.1", 2, "the md5 of release 1.0"),
        ("tiny-${{ version }}.tar.gz", f"sha256: {OLD_HASH}", "0.9", 2, "one sha256 for every"),
        ("tiny-${{ version }}.tar.gz", f"sha256: {OLD_HASH}", "1.2", 1, "tiny-1.2.tar.gz"),
    ],
)
def test_a_source_in_the_recipe_is_never_left_stale(
    sandbox, tmp_path, file, pin, version, code, words
):
    write_source(sandbox, tmp_path, file, pin)
    before = sandbox.snapshot()
    result = sandbox.run("bump", "tiny", version, "--cache-dir", tmp_path / "cache", code=code)
    assert words in result.stderr
    assert sandbox.snapshot() == before


def test_a_failed_bump_changes_nothing(sandbox):
    before = sandbox.snapshot()
    assert "no Linux wheel" in sandbox.run("bump", "onnxruntime-prebuilt", "1.99.0", code=1).stderr
    assert "already has" in sandbox.run("bump", "onnxruntime", "1.30.0", code=2).stderr
    assert "not a version" in sandbox.run("bump", "onnxruntime", "1.0; ls", code=2).stderr
    assert "variants/tensorrt.yaml" in sandbox.run("bump", "tensorrt", "11.9.0.1", code=2).stderr
    assert sandbox.snapshot() == before


def test_a_source_is_hashed_and_the_files_form_is_kept(sandbox, tmp_path):
    path = sandbox.root / "recipes/onnxruntime/feedstock.yaml"
    text = path.read_text().replace(
        "https://github.com/microsoft/onnxruntime/archive/refs/tags", tmp_path.as_uri()
    )
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    (tmp_path / "v1.33.0.tar.gz").write_bytes(b"a stand-in")
    sandbox.run("bump", "onnxruntime", "v1.33.0", "--cache-dir", tmp_path / "cache")

    digest = hashlib.sha256(b"a stand-in").hexdigest()
    assert digest in (sandbox.root / "recipes/onnxruntime/recipe.yaml").read_text()
    raw = path.read_bytes()
    assert raw.startswith(b"\xef\xbb\xbf")
    assert raw.count(b"\n") == raw.count(b"\r\n")
    kept = set(raw.decode("utf-8-sig").splitlines())
    assert set(text.splitlines()) - kept == {'default_release: "1.31.0"', "build_number: 1"}


def test_a_dependency_with_a_like_version_keeps_its_hash(sandbox):
    source = f"{{url: 'file:///dep-11.0.tar.gz', sha256: {'a' * 64}}}"
    sandbox.add_tiny_recipe(feedstock=f"releases:\n  '1.0':\n    sources: {{dep: {source}}}\n")
    sandbox.run("bump", "tiny", "1.1")
    old, new = sandbox.load().recipe("tiny").feedstock.releases.values()
    assert old == new


def test_a_catalog_release_gets_its_source_and_wheels(sandbox, tmp_path):
    path = sandbox.root / "variants/nccl.yaml"
    path.write_text(
        path.read_text().replace("https://github.com/NVIDIA/nccl/archive", tmp_path.as_uri())
    )
    (tmp_path / "v2.32.3-1.tar.gz").write_bytes(b"a stand-in")
    output = sandbox.run("bump", "nccl", "2.32.3-1", "--cache-dir", tmp_path / "cache").stdout
    assert "--release 2.32.3-1" in output
    plan = sandbox.run(
        "build", "nccl", "--prebuilt", "--release=2.32.3", "--variant=cuda130", "--dry-run"
    )
    assert "nvidia_nccl_cu13-2.32.3-" in plan.stdout


def test_a_release_is_added_to_a_catalog_that_ships_with_the_tool(sandbox, tmp_path, monkeypatch):
    """GitHub's tarballs are stood in for by their names' hashes; the wheels are the index's."""
    (sandbox.root / "variants/nccl.yaml").unlink()
    monkeypatch.setattr(Hasher, "download", lambda _, url, name: sha256_of_text(name))
    bundled = set(sandbox.load().variants.libraries["nccl"].releases)
    for version in ("2.32.3.1", "2.29.4.1"):
        project = sandbox.load()
        bump(project, project.recipe("nccl"), version, Cache.at(tmp_path / "cache"), Reporter())
    releases = sandbox.load().variants.libraries["nccl"].releases
    assert set(releases) == bundled | {"2.32.3.1", "2.29.4.1"}
    assert releases["2.32.3.1"].files[0].sha256 == (sha256_of_text("v2.32.3-1.tar.gz"),)


@pytest.mark.slow
def test_an_older_wheel_leaves_the_default_and_keeps_what_was_tested(sandbox, project):
    keep_only(sandbox, "1.32.0", "1.30.0")
    sandbox.run("bump", "onnxruntime-prebuilt", "1.31.0")
    feedstock = sandbox.load().recipe(prebuilt=True).feedstock
    assert feedstock.default_release == "1.32.0"
    listed = project.recipe(prebuilt=True).feedstock.releases["1.31.0"]
    assert feedstock.releases["1.31.0"].libraries == listed.libraries
    assert feedstock.releases["1.31.0"].wheels == listed.wheels
