"""`bump`, on the real package index and on files of our own."""

import difflib
import hashlib

FEEDSTOCK = "recipes/onnxruntime-prebuilt/feedstock.yaml"


def test_bump_on_the_real_index(sandbox):
    before = (sandbox.root / FEEDSTOCK).read_text().splitlines()
    output = sandbox.run("bump", "onnxruntime-prebuilt", "1.31.1").stdout
    assert "- 1.30.0 linux-64 cuda130_tensorrt" in output
    assert "+ 1.31.1 linux-64 cuda130_tensorrt" in output

    after = (sandbox.root / FEEDSTOCK).read_text().splitlines()
    removed = [line for line in difflib.ndiff(before, after) if line.startswith("- ")]
    assert removed == ['- default_release: "1.30.0"']
    _, gpu = sandbox.load().recipe(prebuilt=True).feedstock.releases["1.31.1"].wheels
    wheel = "onnxruntime_gpu-1.31.1-cp312-cp312-manylinux_2_28_x86_64.whl"
    assert gpu.files[wheel].startswith("05d54895")
    sandbox.run("render", "--check")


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
    (tmp_path / "v1.31.0.tar.gz").write_bytes(b"a stand-in")
    sandbox.run("bump", "onnxruntime", "v1.31.0", "--cache-dir", tmp_path / "cache")

    digest = hashlib.sha256(b"a stand-in").hexdigest()
    assert digest in (sandbox.root / "recipes/onnxruntime/recipe.yaml").read_text()
    raw = path.read_bytes()
    assert raw.startswith(b"\xef\xbb\xbf")
    assert raw.count(b"\n") == raw.count(b"\r\n")
    assert raw.count(b"#") == text.count("#")


def test_a_dependency_with_a_like_version_keeps_its_hash(sandbox):
    source = f"{{url: 'file:///dep-11.0.tar.gz', sha256: {'a' * 64}}}"
    sandbox.add_tiny_recipe(feedstock=f"releases:\n  '1.0':\n    sources: {{dep: {source}}}\n")
    sandbox.run("bump", "tiny", "1.1")
    old, new = sandbox.load().recipe("tiny").feedstock.releases.values()
    assert old == new


def test_a_catalogue_release_gets_its_source_and_wheels(sandbox, tmp_path):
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
