"""The solver and the real rattler-build reach channels by the user's configuration."""

import json
import ssl
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import rattler
from channel_support import make_package, serving

from feedstock_gen.channels import indexing, solver
from feedstock_gen.channels.addresses import Channels
from feedstock_gen.channels.rattler_config import user_config
from feedstock_gen.model.errors import InputError

RECIPE = """\
requirements: {host: [one, two], run: [one]}
tests: [{script: 'test -f $PREFIX/share/one'}]"""


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """Writes a tool's configuration file in a home folder of the test's own."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("RATTLER_CACHE_DIR", str(tmp_path / "cache"))

    def write(text, tool="pixi"):
        (tmp_path / "config" / tool).mkdir(parents=True, exist_ok=True)
        (tmp_path / "config" / tool / "config.toml").write_text(text)

    return write


@pytest.fixture
def files(tmp_path):
    """files(prefixes) answers for the channels `one` and `two`, each under its own prefix."""
    for name in ("one", "two"):
        make_package(tmp_path / "served" / name, name, subdir="noarch", noarch="generic")
        indexing.index(tmp_path / "served" / name)

    def under(one="", two=""):
        def answer(request):
            path = urlsplit(request.path).path
            for name, prefix in (("one", one), ("two", two)):
                if path.startswith(f"{prefix}/{name}/"):
                    file = tmp_path / "served" / path.removeprefix(f"{prefix}/")
                    return (200, file.read_bytes()) if file.is_file() else (404,)
            return (403,)

        return answer

    return under


@pytest.fixture
def both_reach(tmp_path, bench, configure):
    """Asserts that the solver installs from these channels, and that a job builds on them.

    Gives what the build said and logged, and the text of its package.
    """

    def check(*addresses, **variables):
        records = solver.Solver(addresses).solve(["one", "two"], "linux-64", {})
        solver.install(records, tmp_path / "env")
        assert (tmp_path / "env/share/two").exists()

        bench.recipe("user", 'cp "$PREFIX/share/two" "$RESULT"', RECIPE)
        env = variables | {"RATTLER_CACHE_DIR": str(tmp_path / "another cache")}
        job = bench.build("user", *(f"--channel={each}" for each in addresses), env=env)
        assert [test["status"] for test in job["packages"][0]["tests"]] == ["passed"]
        packed = (path.read_text() for path in bench.unpacked("user").rglob("*") if path.is_file())
        return job["said"] + Path(job["log"]).read_text(), "".join(packed)

    return check


@pytest.mark.parametrize("tool", ["rattler", "pixi"])
def test_mirrors(configure, files, both_reach, tool):
    with serving(lambda _: (403,)) as blocked, serving(files()) as mirror:
        configure(f'[mirrors]\n"http://{blocked.host}" = ["http://{mirror.host}"]', tool)
        _, recorded = both_reach(f"http://{blocked.host}/one", f"http://{blocked.host}/two")
    assert mirror.host not in recorded
    assert not blocked.received


def test_a_proxy(configure, files, both_reach):
    with serving(lambda _: (403,)) as blocked, serving(files()) as proxy:
        configure(f'[proxy-config]\nhttp = "http://{proxy.host}"')
        both_reach(f"http://{blocked.host}/one", f"http://{blocked.host}/two")
    assert not blocked.received


def test_tls_no_verify_serves_the_solver_and_the_advice_serves_rattler_build(
    configure, files, both_reach, tmp_path
):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key -out cert"
    command += " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with serving(files(), tls) as server:
        configure("tls-no-verify = true")
        channels = (f"https://{server.host}/one", f"https://{server.host}/two")
        said, _ = both_reach(*channels, SSL_CERT_FILE=str(tmp_path / "cert"))
    assert "in SSL_CERT_FILE" in said


@pytest.mark.parametrize("first", ["/t/hunter1", "/t/hunter2"])
def test_two_channels_on_one_host_each_get_their_token(files, both_reach, tmp_path, first):
    with serving(files(first, "/t/hunter2")) as server:
        recorded = both_reach(
            f"http://{server.host}{first}/one", f"http://{server.host}/t/hunter2/two"
        )
    assert "hunter" not in "".join(recorded)


def test_a_channel_that_answers_501_for_a_sharded_index(files, both_reach):
    def like_artifactory(request):
        return (501,) if "repodata_shards" in request.path else files()(request)

    with serving(like_artifactory) as server:
        both_reach(f"http://{server.host}/one", f"http://{server.host}/two")
    assert any("repodata_shards" in request.path for request in server.received)


def test_a_bucket_with_its_options(configure, files, both_reach, s3, tmp_path):
    for file in (path for path in (tmp_path / "served").rglob("*") if path.is_file()):
        s3.store.put(f"access/{file.relative_to(tmp_path / 'served')}", file.read_bytes())
    keys = {"access_key_id": s3.env["S3_ACCESS_KEY_ID"], "secret_access_key": s3.secret}
    (tmp_path / "logins.json").write_text(json.dumps({"s3://packages": {"S3Credentials": keys}}))
    configure(
        f'authentication-override-file = "{tmp_path}/logins.json"\n[s3-options.packages]\n'
        f'endpoint-url = "{s3.env["S3_ENDPOINT_URL"]}"\n'
        'region = "us-east-1"\naddressing-style = "path"'
    )
    both_reach("s3://packages/access/one", "s3://packages/access/two")


def test_a_file_of_logins(configure, files, both_reach, tmp_path):
    (tmp_path / "logins.json").write_text(json.dumps({"127.0.0.1": {"CondaToken": "x"}}))
    configure(f'authentication-override-file = "{tmp_path}/logins.json"')
    with serving(files("/t/x", "/t/x")) as server:
        both_reach(f"http://{server.host}/one", f"http://{server.host}/two")


@pytest.mark.quick
def test_two_passwords_for_one_host_are_refused():
    channels = Channels(("https://a:1@host.invalid/one", "https://b:2@host.invalid/two"))
    with pytest.raises(InputError, match="one login for each host"):
        channels.credentials()


@pytest.mark.quick
def test_a_damaged_configuration_is_named(configure):
    configure("[mirrors")
    with pytest.raises(InputError, match=r"pixi/config\.toml"):
        user_config()


@pytest.mark.quick
@pytest.mark.parametrize(
    ("platform", "fits", "unfit"),
    [("linux-64", "x86_64_v3", "aarch64"), ("linux-aarch64", "aarch64", "x86_64")],
)
def test_a_requirement_on_archspec(tmp_path, monkeypatch, platform, fits, unfit):
    is_ours = platform == str(rattler.Subdir.current())
    monkeypatch.setenv("CONDA_OVERRIDE_ARCHSPEC", fits if is_ours else unfit)
    for name, processor in (("fits", fits), ("unfit", unfit)):
        make_package(tmp_path, name, subdir=platform, depends=[f"__archspec 1 {processor}"])
    indexing.index(tmp_path)
    channel = solver.Solver([tmp_path.as_uri()])
    assert channel.solve(["fits"], platform, solver.virtual_packages())
    with pytest.raises(solver.Unsolvable):
        channel.solve(["unfit"], platform, solver.virtual_packages())
