"""Packages repeat from one folder to the next, say where they came from, and have an SBOM."""

import hashlib
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from support import Sandbox, unpack
from workbench import Workbench, commit_all, sbom_of

from feedstock_gen import __version__
from feedstock_gen.channels import solver
from feedstock_gen.tools.cache import Cache

WHEEL = "some_wheel-2.0-py3-none-any.whl"
WHEEL_SHA256 = hashlib.sha256(b"wheel").hexdigest()
OUTPUTS = """source: {path: src, target_directory: src}
outputs:
  - staging: {name: compiled}
    requirements: {build: [tool]}
    build: {script: ['mkdir $PREFIX/share; printf "\\0%s/share\\0" $PREFIX >$PREFIX/share/binary']}
  - package: {name: a-lib}
    inherit: compiled
  - package: {name: a}
    requirements: {host: [a-lib]}
    build: {script: ['echo $PREFIX/lib >$PREFIX/share/a']}
about: {license: MIT OR Apache-2.0}"""


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def lasting_files(package, folder):
    """Gives all files but the two that hold the time of the build."""
    files = files_in(unpack(package, folder))
    del files["info/index.json"], files["info/recipe/rendered_recipe.yaml"]
    return files


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """One commit, built in two folders."""
    first = Workbench.create(tmp_path_factory.mktemp("one") / "project")
    first.recipe("tool", 'touch "$RESULT"', "about: {license: LicenseRef-Own}")
    release = f"{{sources: {{data: {{file: {WHEEL}, sha256: '{WHEEL_SHA256}'}}}}}}"
    first.recipe("a", head="recipe: {name: a}", body=OUTPUTS, release=release)
    first.write("recipes/a/src/v", "")
    first.write(f"sources/{WHEEL}", "wheel")
    first.commit = commit_all(first.root)
    second = Workbench(shutil.copytree(first.root, tmp_path_factory.mktemp("two") / "a $(copy)"))
    for bench in (first, second):
        bench.build("tool"), bench.build("a")
    return first, second


def test_two_folders_give_the_same_files_and_publish_knows_it(twins, tmp_path):
    for name in ("a", "a-lib"):
        one, two = (bench.packages(f"{name}-1*")[0] for bench in twins)
        assert lasting_files(one, tmp_path / name / "1") == lasting_files(
            two, tmp_path / name / "2"
        )
    for bench, status in zip(twins, ("published", "unchanged"), strict=True):
        said = bench.call("publish", "--to", tmp_path / "shop", "--json").stdout
        assert {package["status"] for package in json.loads(said)["packages"]} == {status}


def test_a_package_has_the_commit_and_the_version_and_no_local_path(twins):
    local = [Cache.at().root, twins[0].root.parents[1], "(copy)"]
    for bench in twins:
        for name in ("a", "a-lib"):
            files = files_in(bench.unpacked(name))
            assert not [n for n in files for path in local if str(path).encode() in files[n]]
            extra = json.loads(files["info/about.json"])["extra"]
            assert extra["feedstock_gen_commit"] == twins[0].commit
            assert extra["feedstock_gen_version"] == __version__
            assert "feedstock_gen_uncommitted" not in extra


def test_the_neutral_placeholder_becomes_the_real_prefix(twins, tmp_path):
    channel = solver.Solver([(twins[0].root / "output").as_uri()])
    solver.install(channel.solve(["a", "a-lib"], "linux-64", solver.virtual_packages()), tmp_path)
    assert (tmp_path / "share/a").read_text() == f"{tmp_path}/lib\n"
    assert (tmp_path / "share/binary").read_bytes().strip(b"\0") == bytes(tmp_path / "share")


def test_the_sbom_has_the_sources_and_the_resolved_packages(twins):
    def sha256(component):
        return next(each["content"] for each in component["hashes"] if each["alg"] == "SHA-256")

    bench = twins[0]
    files = {name: bench.packages(f"{name}-1*")[0] for name in ("a", "a-lib", "tool")}
    digests = {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in files.items()}
    for name, used, role in (("a", "a-lib", "host"), ("a-lib", "tool", "build")):
        sbom = sbom_of(files[name])
        assert sha256(sbom["metadata"]["component"]) == digests[name]
        assert sbom["metadata"]["component"]["licenses"] == [{"expression": "MIT OR Apache-2.0"}]
        components = {component["name"]: component for component in sbom["components"]}
        assert components.keys() == {WHEEL, "src", used}
        assert sha256(components[WHEEL]) == WHEEL_SHA256
        assert components[WHEEL]["purl"].startswith("pkg:pypi/some-wheel@2.0")
        assert sha256(components[used]) == digests[used]
        assert components[used]["licenses"]
        assert components[used]["properties"] == [{"name": "feedstock-gen:role", "value": role}]
        assert str(bench.root) not in json.dumps(sbom)

    files["a-lib"].with_suffix(".cdx.json").unlink()
    assert bench.build("a")["up_to_date"]
    assert sbom_of(files["a-lib"]) == sbom


def test_uncommitted_changes_are_recorded_and_a_new_commit_rebuilds_nothing(bench):
    commit_all(bench.root)
    bench.recipe("a", 'touch "$RESULT"')
    bench.build("a")
    extra = json.loads((bench.unpacked("a") / "info/about.json").read_text())["extra"]
    assert extra["feedstock_gen_uncommitted"] == "true"
    commit_all(bench.root)
    assert bench.build("a")["up_to_date"]


@pytest.mark.quick
def test_work_folders_are_equally_long_wherever_the_cache_lies():
    roots = ("/c", "/home/someone/.cache/feedstock-gen", "/" + "x" * 99)
    assert len({len(str(Cache(Path(root)).work_folder("job"))) for root in roots}) == 1


def test_bytecode_has_no_time_and_no_folder(built, tmp_path):
    (package,) = built("--prebuilt", "--variant", "cpu", "--python", "3.12")["packages"]
    compiled = {n: b for n, b in files_in(unpack(package["file"], tmp_path)).items() if ".pyc" in n}
    assert len(compiled) > 100
    assert {content[4] for content in compiled.values()} == {3}, "it is checked by hash"
    assert not [name for name in compiled if bytes(Cache.at().work) in compiled[name]]
    assert any(c["name"] == "python" for c in sbom_of(package["file"])["components"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "job",
    [
        ("example", "--variant=cpu"),
        ("example", "--variant=cuda130", "--arch=90"),
        ("--prebuilt", "--variant=cpu"),
    ],
    ids=["example", "example-cuda", "onnxruntime"],
)
def test_real_packages_repeat_with_cold_caches(tmp_path, own_cache, job):
    first = Sandbox.create(tmp_path / "one")
    commit_all(first.root)
    subprocess.run(["git", "clone", "--quiet", first.root, tmp_path / "another/one"], check=True)
    caches = (own_cache, shutil.copytree(own_cache, tmp_path / "a-longer-cache", symlinks=True))
    builds = []
    for project, cache in zip((first, Sandbox(tmp_path / "another/one")), caches, strict=True):
        env = {"CCACHE_DIR": str(cache / "ccache")}
        (done,) = project.json("build", *job, "--python=3.12", "--cache-dir", cache, env=env)[
            "jobs"
        ]
        files = [Path(package["file"]) for package in done["packages"]]
        builds.append({file.name: lasting_files(file, cache / file.name) for file in files})
    assert builds[0].keys() == builds[1].keys()
    for name, files in builds[0].items():
        assert {file for file, _ in files.items() ^ builds[1][name].items()} == set(), name
