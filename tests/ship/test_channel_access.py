"""The solver and the real rattler-build reach channels by the user's configuration."""

import json
import ssl
import subprocess
from urllib.parse import urlsplit

import pytest
import rattler
from channel_support import make_package, serving

from feedstock_gen.model.errors import InputError
from feedstock_gen.channels import indexing, solver
from feedstock_gen.tools import process
from feedstock_gen.channels.addresses import Channels
from feedstock_gen.channels.rattler_config import access_to, user_config

RECIPE = "package: {name: user, version: '1'}\nrequirements: {host: [one, two]}\n"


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
def both_reach(tmp_path, rattler_build, configure):
    """Asserts that the solver installs from these channels, and rattler-build builds on them."""

    def check(*addresses, **variables):
        records = solver.Solver(addresses).solve(["one", "two"], "linux-64", {})
        solver.install(records, tmp_path / "env")
        assert (tmp_path / "env/share/two").exists()

        channels = Channels(addresses)
        access = access_to(channels, tmp_path)
        (tmp_path / "recipe").mkdir()
        (tmp_path / "recipe/recipe.yaml").write_text(RECIPE)
        command = [rattler_build.path, "build", "-r", "recipe", *access.options]
        command += [f"--channel={channel}" for channel in channels.public]
        env = access.env | variables | {"RATTLER_CACHE_DIR": str(tmp_path / "another cache")}
        result = process.run(command, cwd=tmp_path, env=env)
        assert result.code == 0, result.stderr
        return result.stderr

    return check


@pytest.mark.parametrize("tool", ["rattler", "pixi"])
def test_mirrors(configure, files, both_reach, tool):
    with serving(lambda _: (403,)) as blocked, serving(files()) as mirror:
        configure(f'[mirrors]\n"http://{blocked.host}" = ["http://{mirror.host}"]', tool)
        both_reach(f"http://{blocked.host}/one", f"http://{blocked.host}/two")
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
        both_reach(*channels, SSL_CERT_FILE=str(tmp_path / "cert"))
    assert "SSL_CERT_FILE" in access_to(Channels(channels), tmp_path).warning


@pytest.mark.parametrize("first", ["/t/hunter1", "/t/hunter2", "/conda/t/hunter1"])
def test_two_channels_on_one_host_each_get_their_token(files, both_reach, tmp_path, first):
    with serving(files(first, "/t/hunter2")) as server:
        log = both_reach(f"http://{server.host}{first}/one", f"http://{server.host}/t/hunter2/two")
    (package,) = tmp_path.glob("output/*/user-*.conda")
    rattler.package_streaming.extract(package, tmp_path / "unpacked")
    texts = [path.read_text() for path in (tmp_path / "unpacked").rglob("*") if path.is_file()]
    assert "hunter" not in "".join([log, *texts])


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
