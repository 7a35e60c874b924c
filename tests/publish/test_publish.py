"""The `publish` command with real packages, to a folder and to a real S3 server."""

import json
import os
import subprocess

import pytest
import zstandard
from channel_support import hotfix, make_package
from ship_support import copy_packages
from support import Sandbox

from feedstock_gen.channels import solver
from feedstock_gen.channels.repodata import entry_of
from feedstock_gen.channels.s3 import Bucket
from feedstock_gen.tools.files import sha256_of


@pytest.fixture
def packages(sandbox, example):
    return copy_packages(example, sandbox.root / "output")


def _statuses(sandbox, *arguments, **options):
    report = sandbox.json("publish", "--no-install-check", *arguments, **options)
    return [each["status"] for each in report["packages"]]


def _install_and_run(channel, prefix):
    channels = solver.Solver([channel, "conda-forge"])
    solver.install(channels.solve(["example-cpp"], "linux-64", solver.virtual_packages()), prefix)
    assert subprocess.run([prefix / "bin/example-saxpy", "cpu"]).returncode == 0


def test_a_folder_is_readable_by_all_and_installs(sandbox, packages, tmp_path):
    channel = tmp_path / "new folder" / "channel"
    packages[0].chmod(0o600)
    before = os.umask(0o077)
    try:
        assert _statuses(sandbox, "--to", channel) == ["published"] * 2
    finally:
        os.umask(before)
    for path in (channel.parent, channel, *channel.glob("[!.]*"), *channel.glob("[!.]*/*")):
        wanted = 0o005 if path.is_dir() else 0o004
        assert path.stat().st_mode & wanted == wanted, path
    _install_and_run(channel.as_uri(), tmp_path / "env")


def test_a_rerun_completes_a_folder_after_a_break(sandbox, packages, tmp_path):
    subdir = tmp_path / "channel" / "linux-64"
    subdir.mkdir(parents=True)
    (subdir / packages[0].name).write_bytes(packages[0].read_bytes())
    (subdir / f".{packages[1].name}.feedstock-gen-partial").write_bytes(b"half")
    (subdir / "repodata.json.zst").write_bytes(b"stale")
    assert _statuses(sandbox, "--to", subdir.parent) == ["unchanged", "published"]
    assert len(json.loads((subdir / "repodata.json").read_text())["packages.conda"]) == 2
    assert (subdir / "repodata.json.zst").read_bytes() != b"stale"
    assert not list(subdir.glob(".*"))


def test_other_files_never_replace_a_package(sandbox, tmp_path):
    channel, output = Sandbox(tmp_path / "channel"), sandbox.root / "output"
    make_package(output, "p")
    sandbox.run("publish", "--to", channel.root)
    before = channel.snapshot()
    make_package(output, "p", content=b"other")
    make_package(output, "q")
    refusal = sandbox.run("publish", "--to", channel.root, code=1).stderr
    assert "it differs in share/p" in refusal
    assert "raise the build number" in refusal
    assert channel.snapshot() == before
    assert _statuses(sandbox, "--to", channel.root, "--skip-existing") == ["skipped", "published"]
    assert channel.snapshot()["linux-64/p-1.0-0.conda"] == before["linux-64/p-1.0-0.conda"]


def test_licensed_packages_are_held_back(sandbox, packages, tmp_path):
    sandbox.edit("recipes/example/feedstock.yaml", "axes:", "needs_license: true\naxes:")
    assert _statuses(sandbox, "--to", tmp_path / "channel") == ["held back"] * 2
    assert not list(tmp_path.glob("channel/*/*.conda"))
    assert _statuses(sandbox, "--to", tmp_path / "channel", "--allow-licensed") == ["published"] * 2


def test_a_package_that_fails_verify_stops_all(sandbox, packages, tmp_path):
    sandbox.edit("recipes/example/feedstock.yaml", "*example.so", "*libmissing.so")
    assert "libmissing.so" in sandbox.run("publish", "--to", tmp_path / "channel", code=1).stderr
    assert not (tmp_path / "channel").exists()


def test_a_damaged_or_misnamed_package_stops_all(sandbox, packages, tmp_path):
    stray = packages[0].with_name("example-2.0-cpu_0.conda")
    for content, cause in [(b"half", "not a whole conda"), (packages[0].read_bytes(), "holds the")]:
        stray.write_bytes(content)
        assert cause in sandbox.run("publish", "--to", tmp_path / "channel", code=1).stderr
    assert not (tmp_path / "channel").exists()


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("channel", "has no packages"),
        ("variants/ci.yaml", "is a file"),
        ("ftp://u:hunter2@127.0.0.1/x", "no kind of channel"),
        ("s3://u:hunter2@bucket/x", "expected s3://BUCKET"),
        ("s3://bucket/../x", "expected s3://BUCKET"),
        ("quetz://127.0.0.1/x", "no usable token"),
    ],
)
def test_bad_requests(sandbox, target, cause):
    message = sandbox.run("publish", "--to", target, code=2).stderr
    assert cause in message
    assert "hunter2" not in message


def test_s3_installs_and_never_replaces(sandbox, packages, s3, tmp_path):
    to = ("--to", f"s3://{s3.bucket}/whole")
    assert _statuses(sandbox, *to, env=s3.env) == ["published"] * 2
    _install_and_run(f"{s3.endpoint}/{s3.bucket}/whole", tmp_path / "env")
    assert _statuses(sandbox, *to, env=s3.env) == ["unchanged"] * 2


def _in_bucket(s3, path):
    return bytes(s3.store.get(path).bytes())


def test_s3_goes_on_after_a_break_and_never_replaces(sandbox, s3, tmp_path):
    to, first = ("--to", f"s3://{s3.bucket}/broken"), "broken/linux-64/p-1.0-0.conda"
    for name in "pq":
        make_package(sandbox.root / "output", name)
    s3.store.put(first, b"another build")
    assert "other bytes" in sandbox.run("publish", *to, env=s3.env, code=1).stderr
    earlier = make_package(tmp_path, "p", timestamp=1)
    s3.store.put(first, earlier)
    s3.store.put("broken/linux-64/o-1.0-0.conda", make_package(tmp_path, "o"))
    assert _statuses(sandbox, *to, env=s3.env) == ["unchanged", "published"]
    listed = json.loads(_in_bucket(s3, "broken/linux-64/repodata.json"))["packages.conda"]
    assert sorted(listed) == [f"{name}-1.0-0.conda" for name in "opq"]
    assert listed[earlier.name]["sha256"] == sha256_of(earlier)
    assert _in_bucket(s3, first) == earlier.read_bytes()


def test_s3_keeps_patches_and_removals(sandbox, s3):
    to, main = ("--to", f"s3://{s3.bucket}/patched"), "patched/linux-64/repodata.json"
    p, q = (make_package(sandbox.root / "output", name).name for name in "pq")
    sandbox.run("publish", *to, env=s3.env)
    patched = hotfix(json.loads(_in_bucket(s3, main)), p, q)
    s3.store.put(main, json.dumps(patched).encode())
    r = make_package(sandbox.root / "output", "r").name
    assert _statuses(sandbox, *to, env=s3.env) == ["unchanged", "held back", "published"]
    assert zstandard.decompress(_in_bucket(s3, f"{main}.zst")) == _in_bucket(s3, main)
    after = json.loads(_in_bucket(s3, main))
    del after["packages.conda"][r]
    assert after == patched


def test_s3_keeps_what_another_publisher_adds_meanwhile(s3, tmp_path):
    bucket = Bucket.at(f"s3://{s3.bucket}/raced", s3.env)
    p, q, r = ({f"{n}-1.0-0.conda": entry_of(make_package(tmp_path, n))} for n in "pqr")
    bucket.edit_index("linux-64", lambda index: index.edit(p))
    others = [q]

    def edit_after_another(index):
        if others:
            bucket.edit_index("linux-64", lambda theirs: theirs.edit(others.pop()))
        index.edit(r)

    bucket.edit_index("linux-64", edit_after_another)
    compressed = _in_bucket(s3, "raced/linux-64/repodata.json.zst")
    assert json.loads(zstandard.decompress(compressed))["packages.conda"] == p | q | r


def test_s3_with_a_wrong_key(sandbox, packages, s3):
    env = s3.env | {"S3_SECRET_ACCESS_KEY": "hunter2"}
    result = sandbox.run("publish", "--to", f"s3://{s3.bucket}/denied", env=env, code=1)
    assert "cannot read s3://packages/denied" in result.stderr
    assert "hunter2" not in result.stdout + result.stderr
