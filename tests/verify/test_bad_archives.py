"""What is no sound package is refused, and nothing is written outside the scratch folder."""

import bz2
import tarfile
import zipfile

import pytest
from tampering import tar_of, write_conda

from feedstock_gen.model.errors import InputError
from feedstock_gen.verify.archive import LIMIT_VARIABLE, read_archive


def member(name, kind=tarfile.REGTYPE, link="", size=0):
    entry = tarfile.TarInfo(name)
    entry.type, entry.linkname, entry.size = kind, link, size
    return entry


def link(name, target):
    return member(name, tarfile.SYMTYPE, target)


@pytest.fixture
def package(parts):
    return parts("example-cpp", "cuda130")


@pytest.fixture
def refusal(tmp_path):
    def message(path):
        scratch = tmp_path / "deep" / "scratch"
        scratch.mkdir(parents=True, exist_ok=True)
        before = set(tmp_path.rglob("*"))
        with pytest.raises(InputError) as raised:
            read_archive(path, scratch)
        assert set(tmp_path.rglob("*")) == before
        assert str(path) in raised.value.message
        return raised.value.message

    return message


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ([member("../escaped")], "leaves the folder"),
        ([member("/escaped")], "leaves the folder"),
        ([link("lib/out", "../../escaped")], "leaves the folder"),
        ([link("lib/out", "/")], "leaves the folder"),
        ([link("lib/top", ".."), link("lib/out", "top/..")], "leaves the folder"),
        ([link("a", "b"), link("b", "a")], "leaves the folder"),
        ([link("up", "lib"), member("up/file")], "written through a link"),
        ([member("hard", tarfile.LNKTYPE, "../escaped")], "leaves the folder"),
        ([member("pipe", tarfile.FIFOTYPE)], "no plain file"),
        ([member("lib/libexample.so")], "twice"),
    ],
)
def test_a_member_that_does_not_belong(package, refusal, tmp_path, members, words):
    assert words in refusal(package.pack(tmp_path, extra=members))


def test_a_link_that_stays_inside_is_followed(package, tmp_path):
    path = package.pack(tmp_path, extra=[link("bin/alias.so", "../lib/libexample.so")])
    assert list(read_archive(path, tmp_path).binaries("alias.so")) == ["lib/libexample.so"]


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.99])
def test_a_truncated_file(package, refusal, tmp_path, share):
    old_style = tmp_path / f"{package.stem}.tar.bz2"
    old_style.write_bytes(bz2.compress(tar_of(package.info() | package.files)))
    for path in (package.pack(tmp_path), old_style):
        data = path.read_bytes()
        path.write_bytes(data[: int(len(data) * share)])
        assert "truncated" in refusal(path)


def test_a_flipped_bit(package, refusal, tmp_path):
    path = package.pack(tmp_path)
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    assert "damaged" in refusal(path)


def test_foreign_files(package, refusal, tmp_path):
    with zipfile.ZipFile(tmp_path / "wheel.conda", "w") as wheel:
        wheel.writestr("module.py", "")
    assert "is a zip file, but not" in refusal(tmp_path / "wheel.conda")
    (tmp_path / "source.tar.bz2").write_bytes(bz2.compress(tar_of({"README": b"text"})))
    assert "no info/index.json" in refusal(tmp_path / "source.tar.bz2")
    (tmp_path / "notes.txt").write_text("text")
    assert "no conda package" in refusal(tmp_path / "notes.txt")
    assert "is not a file" in refusal(tmp_path / "absent.conda")
    assert "it is for win-64" in refusal(package.copy(subdir="win-64").pack(tmp_path))


@pytest.mark.parametrize(
    "index", [{"build": "../up"}, {"depends": ["numpy >=<1"]}, {"depends": 3}, {"version": "1..2"}]
)
def test_a_faulty_index(package, refusal, tmp_path, index):
    info = tar_of(package.copy(**index).info())
    path = write_conda(tmp_path / "a-1-0.conda", info, tar_of(package.files))
    assert f"index.json is faulty: {next(iter(index))}" in refusal(path)


def test_a_bomb_is_refused_by_its_header(package, refusal, tmp_path):
    header = member("zeros", size=10**12).tobuf()
    path = write_conda(tmp_path / "a-1-0.conda", tar_of(package.info()), header)
    assert "more than the limit of 1000 MB" in refusal(path)


def test_the_limit_counts_all_files_and_can_be_set(package, refusal, tmp_path, monkeypatch):
    package.files |= {f"share/{number}": bytes(600_000) for number in range(4)}
    path = package.pack(tmp_path)
    monkeypatch.setenv(LIMIT_VARIABLE, "2")
    assert "more than the limit of 2 MB" in refusal(path)
    monkeypatch.setenv(LIMIT_VARIABLE, "3")
    assert read_archive(path, tmp_path).index.name == "example-cpp"


def test_bad_input_exits_with_2(sandbox, package, tmp_path):
    path = package.pack(tmp_path, extra=[member("../escaped")])
    assert "leaves the folder" in sandbox.run("verify", path, code=2).stderr
    assert "either packages or --prefix" in sandbox.run("verify", code=2).stderr
    assert "holds no package" in sandbox.run("verify", "recipes", code=2).stderr
    assert "no conda environment" in sandbox.run("verify", "--prefix", ".", code=2).stderr
