"""`publish` to a folder, to a real S3 server, and to a stand-in for a package server."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from ship_support import change_bytes, copy_packages
from support import Sandbox

from feedstock_gen.tools import solver
from feedstock_gen.tools.hosted import HostedChannel


@pytest.fixture
def packages(sandbox, example):
    return copy_packages(example, sandbox.root / "output")


def _statuses(sandbox, *arguments, **options):
    return [each["status"] for each in sandbox.json("publish", *arguments, **options)["packages"]]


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


def test_other_bytes_never_replace_a_file(sandbox, packages, tmp_path):
    channel = Sandbox(tmp_path / "channel")
    aside = packages[1].rename(tmp_path / packages[1].name)
    sandbox.run("publish", "--to", channel.root)
    before = channel.snapshot()
    aside.rename(packages[1])
    change_bytes(packages[0])
    assert "raise the build number" in sandbox.run("publish", "--to", channel.root, code=1).stderr
    assert channel.snapshot() == before
    assert _statuses(sandbox, "--to", channel.root, "--skip-existing") == ["skipped", "published"]
    first = f"linux-64/{packages[0].name}"
    assert channel.snapshot()[first] == before[first]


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
    original = packages[0].read_bytes()
    change_bytes(packages[0])
    assert "raise the build number" in sandbox.run("publish", *to, env=s3.env, code=1).stderr
    assert bytes(s3.store.get(f"whole/linux-64/{packages[0].name}").bytes()) == original


def test_s3_goes_on_after_a_break_before_indexing(sandbox, packages, s3):
    to, first = ("--to", f"s3://{s3.bucket}/broken"), f"broken/linux-64/{packages[0].name}"
    s3.store.put(first, b"another build")
    assert "other bytes" in sandbox.run("publish", *to, env=s3.env, code=1).stderr
    s3.store.put(first, packages[0].read_bytes())
    assert _statuses(sandbox, *to, env=s3.env) == ["unchanged", "published"]
    index = json.loads(bytes(s3.store.get("broken/linux-64/repodata.json").bytes()))
    assert sorted(index["packages.conda"]) == [package.name for package in packages]


def test_s3_with_a_wrong_key(sandbox, packages, s3):
    env = s3.env | {"S3_SECRET_ACCESS_KEY": "hunter2"}
    result = sandbox.run("publish", "--to", f"s3://{s3.bucket}/denied", env=env, code=1)
    assert "cannot read s3://packages/denied" in result.stderr
    assert "hunter2" not in result.stdout + result.stderr


@pytest.fixture
def server():
    """A stand-in for Artifactory: PUT stores a file, even over another, and GET serves it."""
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def answer(self, status, body=b""):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def body(self):
            if length := self.headers["Content-Length"]:
                return self.rfile.read(int(length))
            content = b""
            while size := int(self.rfile.readline(), 16):
                content += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
            return content

        def do_GET(self):
            self.answer(*((200, files[self.path]) if self.path in files else (404,)))

        def do_PUT(self):
            content = self.body()
            if (login := self.headers["Authorization"]) != "Bearer right-token":
                return self.answer(403, f"refused: {login}".encode())
            files[self.path] = content
            self.answer(201)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{httpd.server_port}", files
        httpd.shutdown()


def test_a_package_server(sandbox, packages, server):
    host, files = server
    refused = sandbox.run("publish", "--to", f"artifactory+http://{host}/t/hunter2/ours", code=1)
    assert "cannot upload" in refused.stderr
    assert "hunter2" not in refused.stdout + refused.stderr

    to, env = (
        ("--to", f"artifactory+http://{host}/ours"),
        {"FEEDSTOCK_GEN_CHANNEL_TOKEN": "right-token"},
    )
    assert _statuses(sandbox, *to, env=env) == ["published"] * 2
    sent = {f"/ours/linux-64/{package.name}": package.read_bytes() for package in packages}
    assert _statuses(sandbox, *to, env=env) == ["unchanged"] * 2
    change_bytes(packages[0])
    sandbox.run("publish", *to, env=env, code=1)
    assert files == sent


@pytest.mark.parametrize(
    ("address", "read_at", "upload"),
    [
        (
            "https://conda.anaconda.invalid/us",
            "https://conda.anaconda.invalid/us",
            "anaconda --url=https://api.anaconda.invalid/ --owner=us",
        ),
        (
            "https://prefix.invalid/us",
            "https://prefix.invalid/us",
            "prefix --url=https://prefix.invalid/ --channel=us",
        ),
        (
            "quetz://host.invalid:8/us/",
            "https://host.invalid:8/get/us",
            "quetz --url=https://host.invalid:8/ --channel=us",
        ),
    ],
)
def test_the_addresses_of_other_servers(address, read_at, upload):
    channel = HostedChannel.at(address, {"FEEDSTOCK_GEN_CHANNEL_TOKEN": "hunter2"})
    assert (channel.address, " ".join(channel.upload_arguments)) == (read_at, upload)
    assert "hunter2" not in repr(channel)
