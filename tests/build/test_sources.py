"""Downloads, the package index and --source, against a server on loopback."""

import hashlib
import json
import random
import signal

import pytest
from support import result_of, wait_for

DATA = random.Random(1).randbytes(400_000)
DIGEST = hashlib.sha256(DATA).hexdigest()


@pytest.fixture
def arguments(sandbox, server, own_cache):
    server.files["/data.bin"] = DATA
    source = f"{{url: '{server.url}/data.bin', sha256: {DIGEST}}}"
    sandbox.add_tiny_recipe(
        'cat data/* | sha256sum | cut -c-64 > "$RESULT"',
        feedstock=f"releases: {{'1': {{sources: {{data: {source}}}}}}}",
    )
    return ("build", "tiny", "--variant=cpu", "--cache-dir", own_cache)


def test_a_wrong_hash_poisons_no_cache(sandbox, server, arguments, tmp_path):
    server.files["/data.bin"] = b"something else"
    assert f"should have {DIGEST}" in sandbox.run(*arguments, code=1).stderr
    server.files["/data.bin"] = DATA
    assert result_of(sandbox.json(*arguments)["jobs"][0], tmp_path / "x") == DIGEST


def test_a_broken_download_goes_on_from_where_it_stopped(sandbox, server, arguments):
    server.cut_after = 100_000
    assert "goes on from what it has" in sandbox.run(*arguments, code=1).stderr
    sandbox.run(*arguments)
    assert server.requests[-1] == ("/data.bin", "bytes=300000-")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_in_a_download(sandbox, server, arguments, own_cache, number):
    server.cut_after, server.hang = 200_000, True
    with sandbox.start(*arguments) as process:
        wait_for(lambda: any(p.stat().st_size for p in own_cache.glob("downloads/*/*.partial")))
        process.send_signal(number)
        assert process.wait() == (-9 if number == signal.SIGKILL else 130)
    server.cut_after, server.hang = None, False
    sandbox.run(*arguments)
    assert server.requests[-1][1] is not None


def test_a_damaged_cache_is_mended(sandbox, server, arguments, own_cache):
    (own_cache / "downloads" / DIGEST).mkdir(parents=True)
    (own_cache / "downloads" / DIGEST / "data.bin").write_bytes(b"rot")
    assert "damaged" in sandbox.run(*arguments).stderr
    sandbox.run(*arguments, "--force")
    assert len(server.requests) == 1


def test_a_given_file_must_match_and_a_folder_is_recorded(sandbox, server, arguments, tmp_path):
    (tmp_path / "mine").mkdir()
    (file := tmp_path / "mine/renamed").write_bytes(b"other")
    assert "which is not listed" in sandbox.run(*arguments, f"--source=data={file}", code=1).stderr

    files = set()
    for content, given in ((b"other", file.parent), (DATA, file.parent), (DATA, file)):
        file.write_bytes(content)
        (job,) = sandbox.json(*arguments, f"--source=data={given}")["jobs"]
        assert result_of(job, tmp_path / "x") == hashlib.sha256(content).hexdigest()
        recorded = json.loads((tmp_path / "x/info/about.json").read_text())["extra"]
        assert recorded["feedstock_gen_sources"].startswith(
            "data/ " if given.is_dir() else "data.bin"
        )
        files.add(job["packages"][0]["file"])
    assert len(files) == 3
    assert server.requests == []


def test_files_come_from_the_users_index(sandbox, server, arguments):
    sandbox.edit(
        "recipes/tiny/feedstock.yaml", f"url: '{server.url}/data.bin'", "index: a, file: data.bin"
    )
    env = {"PIP_INDEX_URL": f"{server.url}/simple", "PIP_EXTRA_INDEX_URL": f"{server.url}/more"}
    assert "index has no data.bin" in sandbox.run(*arguments, env=env, code=1).stderr
    server.files["/simple/a/"] = b'<a href="/data.bin">data.bin</a>'
    sandbox.run(*arguments, env=env)
    assert ("/data.bin", None) in server.requests
