"""Uploads to stand-ins for the package servers, by the real rattler-build where it does them."""

import json
from urllib.parse import urlsplit

import pytest
from channel_support import make_package, publish, serving

from feedstock_gen.channels.hosted import TOKEN_VARIABLE, HostedChannel
from feedstock_gen.model.errors import InputError, WorkError

P = "p-1.0-0.conda"


@pytest.fixture
def output(tmp_path, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, "hunter2")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return make_package(tmp_path / "output", "p").parents[1]


def _accepting(request):
    return (404,) if request.method == "GET" else (201,)


def _writes(server):
    return [(r.method, urlsplit(r.path).path) for r in server.received if r.method != "GET"]


@pytest.mark.parametrize(
    ("address", "read_at", "upload"),
    [
        ("prefix+http://HOST/us", "/us", "/api/v1/upload/us"),
        ("prefix+http://HOST/me/us", "/me/us", "/api/v1/upload/me/us"),
        ("quetz+http://HOST/us", "/get/us", f"/api/channels/us/upload/{P}"),
        ("quetz+http://HOST/q/get/us/", "/q/get/us", f"/q/api/channels/us/upload/{P}"),
        ("artifactory+http://HOST/a/us", "/a/us", f"/a/us/linux-64/{P}"),
        ("artifactory+http://HOST/a/api/conda/us/x", "/a/api/conda/us/x", f"/a/us/x/linux-64/{P}"),
    ],
)
def test_an_upload_goes_where_the_server_expects_it(project, output, address, read_at, upload):
    with serving(_accepting) as server:
        publish(project, output, address.replace("HOST", server.host))
    assert f"{read_at}/linux-64/repodata.json" in [request.path for request in server.received]
    assert [path for _, path in _writes(server)] == [upload]
    sent = server.received[-1]
    assert (output / "linux-64" / P).read_bytes() in sent.body
    assert "hunter2" in (sent.headers["Authorization"] or sent.headers["X-API-Key"])


@pytest.mark.quick
@pytest.mark.parametrize(
    ("address", "read_at", "upload"),
    [
        (
            "https://conda.anaconda.invalid/t/hunter2/us/label/dev",
            "https://conda.anaconda.invalid/us/label/dev",
            "anaconda --url=https://api.anaconda.invalid/ --owner=us --channel=dev",
        ),
        (
            "https://anaconda.invalid/us",
            "https://conda.anaconda.invalid/us",
            "anaconda --url=https://api.anaconda.invalid/ --owner=us --channel=main",
        ),
        (
            "https://repo.prefix.invalid/us",
            "https://repo.prefix.invalid/us",
            "prefix --url=https://prefix.invalid/ --channel=us",
        ),
        (
            "https://prefix.invalid/channels/us",
            "https://prefix.invalid/us",
            "prefix --url=https://prefix.invalid/ --channel=us",
        ),
        (
            "https://me:hunter2@host.invalid/artifactory/api/conda/us",
            "https://host.invalid/artifactory/api/conda/us",
            "artifactory --url=https://host.invalid/artifactory/ --channel=us",
        ),
        (
            "quetz://host.invalid:8/q/t/hunter2/get/us",
            "https://host.invalid:8/q/get/us",
            "quetz --url=https://host.invalid:8/q/ --channel=us",
        ),
    ],
)
def test_the_forms_of_a_url(address, read_at, upload):
    channel = HostedChannel.at(address, {} if "hunter2" in address else {TOKEN_VARIABLE: "hunter2"})
    assert (channel.address, " ".join(channel.upload_arguments)) == (read_at, upload)
    assert channel.token == "hunter2"
    assert "hunter2" not in repr(channel)


def test_a_server_that_would_overwrite_is_never_asked_to(project, output):
    files = {}

    def storing(request):
        if request.method == "GET":
            return (200, files[request.path]) if request.path in files else (404,)
        if (login := request.headers["Authorization"]) != "Bearer hunter2":
            return 403, f"refused: {login}".encode()
        files[request.path] = request.body
        return (201,)

    with serving(storing) as server:
        with pytest.raises(WorkError, match="cannot upload") as raised:
            publish(project, output, f"artifactory+http://{server.host}/t/wrong-token/us")
        assert "wrong-token" not in str(raised.value)
        to = f"artifactory+http://{server.host}/us"
        assert publish(project, output, to)["p 0"].status == "published"
        first = dict(files)
        make_package(output, "p", timestamp=2)
        assert publish(project, output, to)["p 0"].status == "unchanged"
        make_package(output, "p", content=b"other")
        with pytest.raises(WorkError, match="differs in share/p"):
            publish(project, output, to)
    assert files == first


@pytest.mark.quick
def test_a_busy_server_is_asked_again(project, output):
    answers = iter([(503, b"", {"Retry-After": 0})])
    with serving(lambda request: next(answers, _accepting(request))) as server:
        assert publish(project, output, f"quetz+http://{server.host}/us")["p 0"].status
    assert server.received[0].path == server.received[1].path


@pytest.mark.quick
@pytest.mark.parametrize("status", [302, 307])
def test_a_quetz_key_does_not_follow_a_redirect(project, output, status):
    with (
        serving(_accepting) as other,
        serving(lambda r: (status, b"", {"Location": f"http://{other.host}{r.path}"})) as server,
        pytest.raises(WorkError, match=f"HTTP {status} http://{other.host}"),
    ):
        publish(project, output, f"quetz+http://{server.host}/us")
    assert all(request.headers["X-API-Key"] == "hunter2" for request in server.received)
    assert other.received
    assert not any("hunter2" in str(request.headers) for request in other.received)


@pytest.fixture
def anaconda(tmp_path, output):
    """The stand-in is rattler's configured proxy, as the API and the channel have two hosts."""

    def answer(request):
        path = urlsplit(request.path).path
        if request.method == "GET":
            known = path == "/package/us/p" and server.package
            return (200, json.dumps(server.package).encode()) if known else (404,)
        staged = {"post_url": f"http://{server.host}/store", "form_data": {}, "dist_id": "1"}
        return 200, json.dumps(staged).encode()

    with serving(answer) as server:
        server.package = None
        (tmp_path / "config/rattler").mkdir(parents=True)
        config = f'[proxy-config]\nhttp = "http://{server.host}"'
        (tmp_path / "config/rattler/config.toml").write_text(config)
        yield server


ANACONDA = "anaconda+http://anaconda.invalid/us/label/dev"


@pytest.mark.parametrize("existing", [None, {"public": True}])
def test_an_anaconda_label(project, output, anaconda, existing):
    anaconda.package = existing
    publish(project, output, ANACONDA)
    sent = {urlsplit(request.path).path: request.body for request in anaconda.received}
    assert json.loads(sent[f"/stage/us/p/1.0/linux-64/{P}"])["channels"] == ["dev"]
    # This is why private and licensed packages are refused.
    assert json.loads(sent["/package/us/p"])["public"] is True


@pytest.mark.quick
def test_anaconda_gets_no_private_or_licensed_package(project, output, anaconda):
    anaconda.package = {"public": False}
    with pytest.raises(InputError, match=f"{P}: it is private there"):
        publish(project, output, ANACONDA)
    anaconda.package = None
    make_package(output, "libnvinfer-headers")
    with pytest.raises(InputError, match=r"libnvinfer-headers.* license"):
        publish(project, output, ANACONDA, allow_licensed=True)
    assert not _writes(anaconda)


@pytest.mark.parametrize("is_trusted", [True, False])
def test_trusted_publishing_uploads_nothing_unsigned(project, output, monkeypatch, is_trusted):
    """The stand-in gives no identity for signing, so nothing goes on to Sigstore's servers."""

    def answer(request):
        if "audience=prefix.dev" in request.path:
            return 200, b'{"value": "identity"}'
        if request.path == "/api/oidc/mint_token":
            return (200, b"minted") if is_trusted else (403, b"no such publisher")
        return (404,)

    with serving(answer) as server:
        monkeypatch.delenv(TOKEN_VARIABLE)
        monkeypatch.setenv("PREFIX_API_KEY", "")
        monkeypatch.setenv("GITHUB_ACTIONS", "true")
        monkeypatch.setenv("ACTIONS_ID_TOKEN_REQUEST_URL", f"http://{server.host}/identity?v=1")
        monkeypatch.setenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "job")
        cause = "Failed to generate attestation" if is_trusted else "no such publisher"
        with pytest.raises(WorkError, match=cause):
            publish(project, output, f"prefix+http://{server.host}/us", trusted=True)
    assert _writes(server) == [("POST", "/api/oidc/mint_token")]
    assert any("audience=sigstore" in request.path for request in server.received) == is_trusted


@pytest.mark.quick
@pytest.mark.parametrize(
    ("to", "cause"),
    [
        ("prefix://127.0.0.1/us", "id-token: write"),
        ("quetz://127.0.0.1/us", "only for prefix.dev"),
        ("s3://bucket/us", "only for prefix.dev"),
    ],
)
def test_where_there_is_no_trusted_publishing(project, output, monkeypatch, to, cause):
    for name in ("GITHUB_ACTIONS", "GITLAB_CI"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(InputError, match=cause):
        publish(project, output, to, trusted=True)
