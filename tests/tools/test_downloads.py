"""Downloads and the Python index, against servers on loopback that misbehave as real ones do."""

import gzip
import hashlib
import time
from email.utils import formatdate

import pytest
from channel_support import serving

from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.tools import http, web

pytestmark = pytest.mark.quick
CONTENT = b"the file's own bytes " * 100
PAGE = (200, b'<a href="/a-1.0.tar.gz">a-1.0.tar.gz</a>', {"Content-Type": "text/html"})


@pytest.fixture(autouse=True)
def pip(monkeypatch):
    """pip's settings, as a dictionary that a test fills."""
    settings = {}
    monkeypatch.setattr(web, "_pip_settings", lambda: settings)
    return settings


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(http.time, "sleep", asked.append)
    return asked


def _download(server, folder, name="a.whl"):
    return web.Web().download(f"http://{server.host}/{name}", folder / "partial", lambda *_: None)


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_asked_again_when_it_says(tmp_path, waits, status):
    dated = formatdate(time.time() + 100, usegmt=True)
    answers = iter([*((status, b"", {"Retry-After": x}) for x in (7, dated)), (200, CONTENT)])
    with serving(lambda _: next(answers)) as server:
        assert _download(server, tmp_path) == hashlib.sha256(CONTENT).hexdigest()
    assert waits[0] == 7
    assert 30 < waits[1] <= 100


@pytest.mark.parametrize(("after", "requests"), [(1, 3), (86400, 1), ("soon", 3)])
def test_patience_ends(tmp_path, after, requests):
    busy = (429, b"", {"Retry-After": after})
    with serving(lambda _: busy) as server, pytest.raises(WorkError, match="HTTP 429"):
        _download(server, tmp_path)
    assert len(server.received) == requests


TARBALL = gzip.compress(CONTENT)


@pytest.mark.parametrize("begun", [False, True])
@pytest.mark.parametrize(
    ("name", "file", "sent"),
    [
        ("a.whl", CONTENT, gzip.compress(CONTENT)),
        ("a.tar.gz", TARBALL, gzip.compress(TARBALL)),
        ("a.tar.gz", TARBALL, TARBALL),
    ],
    ids=["compressed", "compressed twice", "only labelled"],
)
def test_content_encoding_gives_the_files_own_bytes(tmp_path, name, file, sent, begun):
    def answer(request):
        status, body = (206, sent[10:]) if request.headers["Range"] else (200, sent)
        return status, body, {"Content-Encoding": "gzip"}

    if begun:
        (tmp_path / "partial").write_bytes(file[:10])
    with serving(answer) as server:
        assert _download(server, tmp_path, name) == hashlib.sha256(file).hexdigest()


@pytest.mark.parametrize("status", [401, 403, 503])
def test_the_status_of_the_index_is_reported(pip, status):
    with serving(lambda _: (status,)) as server:
        pip["index-url"] = f"http://me:hunter2@{server.host}/simple"
        with pytest.raises(WorkError, match=f"HTTP {status}") as raised:
            list(web.Web().index_files("a"))
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("status", [403, 404])
def test_another_index_may_have_the_project(pip, status):
    with serving(lambda request: PAGE if "extra" in request.path else (status,)) as server:
        pip["index-url"] = f"http://{server.host}/simple"
        pip["extra-index-url"] = f"http://{server.host}/extra"
        assert "a-1.0.tar.gz" in [file.name for file in web.Web().index_files("a")]


def test_pips_cert_may_be_a_folder_and_a_missing_one_is_named(pip, tmp_path):
    with serving(lambda _: (200, CONTENT)) as server:
        pip["cert"] = str(tmp_path)
        assert _download(server, tmp_path)
        pip["cert"] = str(tmp_path / "missing.pem")
        with pytest.raises(InputError, match=r"missing\.pem"):
            _download(server, tmp_path)


@pytest.mark.parametrize("scheme", ["socks5", "socks4", "gopher"])
def test_a_proxy_that_cannot_be_used_gets_a_message(monkeypatch, tmp_path, scheme):
    with serving(lambda _: (200, CONTENT)) as server:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:hunter2@{server.host}")
        with pytest.raises(InputError, match="cannot use the proxy") as raised:
            _download(server, tmp_path)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("answer", "size"),
    [((206, b"x", {"Content-Range": "bytes 0-0/77"}), 77), ((200, b"four"), 4), ((404,), None)],
)
def test_the_size_of_a_download(answer, size):
    with serving(lambda _: answer) as server:
        assert web.Web().size_of(f"http://{server.host}/a") == size
