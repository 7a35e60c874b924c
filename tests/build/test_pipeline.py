"""`build` on a tiny recipe: staging, receipts, errors and what reaches the script."""

import json
import re

import pytest
from channel_support import make_package
from support import result_of, unpack

from feedstock_gen.build.options import BuildOptions
from feedstock_gen.build.preflight import parallel_jobs
from feedstock_gen.build.session import Session
from feedstock_gen.channels import indexing
from feedstock_gen.feedstock.job import Selection
from feedstock_gen.feedstock.planning import plan_matrix
from feedstock_gen.tools import machine

BUILD = ("build", "tiny", "--variant", "cpu")


def build(sandbox, *more, **options):
    (job,) = sandbox.json(*BUILD, *more, **options)["jobs"]
    return job


def test_an_unchanged_job_is_known_by_its_inputs_and_its_bytes(sandbox, tmp_path):
    sandbox.add_tiny_recipe('echo one > "$RESULT"')
    first = build(sandbox)
    assert not first["up_to_date"]
    assert build(sandbox)["up_to_date"]
    assert not build(sandbox, "--force")["up_to_date"]

    sandbox.set_tiny_script('echo two > "$RESULT"')
    second = build(sandbox)
    assert second["packages"][0]["file"] == first["packages"][0]["file"]
    assert result_of(second, tmp_path / "x") == "two"

    # The first inputs have a receipt, but another package now stands under that name.
    sandbox.set_tiny_script('echo one > "$RESULT"')
    assert result_of(build(sandbox), tmp_path / "x") == "one"


def test_a_linked_file_counts_by_what_it_points_to(sandbox, tmp_path):
    sandbox.add_tiny_recipe('cp "$RECIPE_DIR/linked" "$RESULT"')
    (sandbox.root / "recipes/tiny/linked").symlink_to(tmp_path / "target")
    (sandbox.root / "recipes/tiny/.#build.sh").symlink_to("an editor's lock")
    for text in ("one", "two"):
        (tmp_path / "target").write_text(text)
        job = build(sandbox)
        assert result_of(job, tmp_path / "x") == text
    assert re.search(r" tiny=1\.0=cpu_h\w{7}_0$", job["install"])


def test_a_damaged_index_is_named_and_can_be_mended(sandbox):
    sandbox.add_tiny_recipe()
    build(sandbox)
    sandbox.write("output/linux-64/repodata.json", "")
    assert "repodata.json is damaged" in sandbox.run(*BUILD, code=1).stderr
    (sandbox.root / "output/linux-64/repodata.json").unlink()
    assert not build(sandbox)["up_to_date"]


def test_a_package_enters_the_channel_only_after_its_tests(sandbox):
    tests = "tests:\n  - package_contents: {files: [share/tiny.txt]}\n"
    sandbox.add_tiny_recipe(
        'echo ok > "$RESULT"', f'{tests}  - script: grep ok "$PREFIX/share/tiny.txt"\n'
    )
    (package,) = build(sandbox)["packages"]
    assert [test["status"] for test in package["tests"]] == ["passed", "passed"]
    (file,) = (sandbox.root / "output/linux-64").glob("*.conda")
    assert file.stat().st_mode & 0o044 == 0o044
    good = file.read_bytes()

    for script, complaint in (
        ("echo bad > $RESULT", "failed its test"),
        ("rm $RESULT", "tiny.txt"),
    ):
        sandbox.set_tiny_script(script)
        assert complaint in sandbox.run(*BUILD, code=1).stderr
        assert file.read_bytes() == good


def test_the_tests_are_the_new_packages_though_an_earlier_build_was_installed(bench, tmp_path):
    bench.recipe("retested", 'touch "$RESULT"', "tests: [{script: 'true'}]")
    bench.build("retested", "--install", tmp_path / "env")
    bench.recipe("retested", 'touch "$RESULT"', "tests: [{script: 'false'}]")
    assert "failed its test `false`" in bench.refusal("retested")


def test_an_output_that_cannot_be_built_against_its_sibling_is_explained(bench):
    body = """outputs:
  - {package: {name: lib}, requirements: {run: [absent]}}
  - {package: {name: tool}, requirements: {host: ["${{ pin_subpackage('lib') }}"]}}"""
    bench.recipe("a", body=body, head="recipe: {name: a}")
    said = bench.refusal("a").partition("the build of")[2]
    assert "the host requirements of tool" in said and "absent" in said


def test_a_conflict_with_a_run_export_is_named(bench):
    make_package(bench.root / "base", "rtcc", info={"run_exports.json": {"strong": ["rt >=2"]}})
    for version in ("1.0", "2.0"):
        make_package(bench.root / "base", "rt", version=version)
    indexing.index(bench.root / "base")
    bench.recipe("a", 'touch "$RESULT"', "requirements: {build: [rtcc], host: [rt <2]}")
    said = bench.refusal("a")
    assert "rt >=2" in said and "once more" not in said


@pytest.mark.parametrize(
    ("test", "reason"),
    [
        ("{script: ['echo the $((1 + 1))nd reason; exit 3']}", "the 2nd reason"),
        ("{script: 'true', requirements: {run: [nope]}}", "no channel has 'nope'"),
    ],
)
def test_a_failed_test_shows_its_reason(bench, test, reason):
    bench.recipe("a", 'touch "$RESULT"', f"tests: [{test}]")
    assert reason in bench.refusal("a")


def test_a_failure_shows_the_first_error_and_keeps_the_whole_log(sandbox):
    banner = "echo '-- ******** Summary ********'; seq 20"
    sandbox.add_tiny_recipe(f"{banner}; echo 'a.cc:1:2: error: the cause'; seq 5000; exit 3")
    errors = sandbox.run(*BUILD, code=1).stderr
    assert "error: the cause" in errors
    assert "4999" not in errors
    log = sandbox.root / re.search(r"The whole log: (.*)", errors)[1]
    assert "\n4999\n" in log.read_text()


def test_a_killed_compiler_is_named_as_such(sandbox):
    sandbox.add_tiny_recipe("bash -c 'kill -9 $$'")
    assert "lack of memory" in sandbox.run(*BUILD, code=1).stderr
    sandbox.set_tiny_script("echo 'cc1plus: out of memory allocating 65536 bytes'; exit 1")
    assert "ran out of memory" in sandbox.run(*BUILD, code=1).stderr


def test_tests_that_can_do_without_a_missing_dependency_still_run(sandbox):
    sandbox.add_tiny_recipe(
        tests="requirements: {run: ['absent-library >=2,<3']}\ntests:\n"
        "  - script: echo runs\n"
        "  - {script: exit 1, requirements: {run: [absent-library]}}\n"
    )
    assert "absent-library" in sandbox.run(*BUILD, "--require-tests", code=1).stderr
    assert not list(sandbox.root.glob("output/*/*.conda"))
    ran, skipped = build(sandbox)["packages"][0]["tests"]
    assert (ran["status"], skipped["status"]) == ("passed", "skipped")
    assert "no channel has 'absent-library >=2,<3'" in skipped["detail"]
    assert [path.name[:4] for path in sandbox.root.glob("output/*/*.[ct][oa]*")] == ["tiny"]
    sandbox.run(*BUILD, "--require-tests", code=1)


def test_a_new_axis_is_data_alone_and_reaches_the_script_and_the_hash(sandbox, tmp_path):
    sandbox.write("variants/more.yaml", "axes: {fast: {summary: '$(touch x)'}}")
    sandbox.add_tiny_recipe('echo "$FEEDSTOCK_FAST" > "$RESULT"', feedstock="axes: fast")
    off, on = sandbox.json(*BUILD, "--variant", "cpu_fast")["jobs"]
    assert (result_of(off, tmp_path / "x"), result_of(on, tmp_path / "x")) == ("0", "1")
    hashes = [re.search(r"_h(\w{7})_", job["packages"][0]["file"])[1] for job in (off, on)]
    assert hashes[0] != hashes[1]


def test_cache_settings_reach_the_script_as_text_and_no_package(sandbox, tmp_path):
    sandbox.add_tiny_recipe('echo "${#CCACHE_REMOTE_STORAGE} $CPU_COUNT" > "$RESULT"')
    value = "redis://user:hunter2$(exit 1)'@127.0.0.1"
    job = build(sandbox, "--jobs", "7", env={"CCACHE_REMOTE_STORAGE": value})
    assert result_of(job, tmp_path / "x") == f"{len(value)} 7"
    assert not any(b"hunter2" in p.read_bytes() for p in (tmp_path / "x").rglob("*") if p.is_file())


def test_a_local_package_of_the_wrong_version_hides_no_fitting_one(sandbox, tmp_path):
    releases = "releases: {'1': {}, '2': {}}"
    sandbox.add_tiny_recipe('echo $PKG_VERSION > "$RESULT"', feedstock=releases, name="dep")
    sandbox.run("build", "dep", "--variant=cpu", "--release=1")
    sandbox.run("build", "dep", "--variant=cpu", "--release=2", "--output-dir", tmp_path / "later")
    sandbox.add_tiny_recipe(
        'cp "$PREFIX/share/dep.txt" "$RESULT"', "requirements: {host: [dep 2.*]}\n"
    )
    assert "build dep --variant cpu --release 2" in sandbox.run(*BUILD, code=1).stderr
    assert result_of(build(sandbox, "--channel", tmp_path / "later"), tmp_path / "x") == "2"


def test_a_channels_token_is_used_and_written_nowhere(sandbox, server, tmp_path):
    sandbox.add_tiny_recipe(name="dep")
    sandbox.run("build", "dep", "--variant=cpu", "--output-dir", tmp_path / "private")
    for path in (tmp_path / "private").glob("[ln]*/*.*"):
        name = path.relative_to(tmp_path).as_posix()
        server.files[f"/t/s3cr3t/{name}"] = path.read_bytes() if path.is_file() else b""
    sandbox.edit("variants/matrix.yaml", "[conda-forge]", f"{server.url}/t/s3cr3t/private")
    sandbox.add_tiny_recipe(tests="requirements: {host: [dep]}\n")
    rendered, result = sandbox.run("render"), sandbox.run(*BUILD)
    unpack(next(sandbox.root.glob("output/*/tiny*.conda")), sandbox.root / "unpacked")
    assert "s3cr3t" not in rendered.stdout + result.stdout + result.stderr
    holders = [path for path, content in sandbox.snapshot().items() if b"s3cr3t" in content]
    assert holders == ["variants/matrix.yaml"]


def test_paths_with_spaces_and_accents(sandbox, tmp_path, own_cache):
    sandbox.root = sandbox.root.rename(tmp_path / "mon dépôt")
    cache = own_cache.rename(tmp_path / "my cache")
    sandbox.add_tiny_recipe(name="dep")
    sandbox.add_tiny_recipe(tests="requirements: {host: [dep]}\ntests: [{script: 'true'}]\n")
    places = ("--output-dir", "the $(output)", "--cache-dir", cache)
    sandbox.run("build", "dep", "--variant=cpu", *places)
    build(sandbox, *places)
    index = json.loads((sandbox.root / "the $(output)/linux-64/repodata.json").read_text())
    assert len(index["packages.conda"]) == 2


@pytest.mark.parametrize(
    ("variant", "jobs", "why"), [("cuda130", 5, "limited by memory"), ("cpu", 12, "32 GB free")]
)
def test_memory_limits_the_jobs_on_16_cores_and_32_gb(project, monkeypatch, variant, jobs, why):
    monkeypatch.setattr(machine, "cores", lambda: 16)
    monkeypatch.setattr(machine, "free_memory", lambda: 32 * machine.GB)
    job = next(job for job in plan_matrix(project).jobs if job.variant.name == variant)
    options = BuildOptions(output=None, cache=None, channels=None)
    count, reason = parallel_jobs(Session(project, Selection(), options), job)
    assert count == jobs
    assert why in reason


@pytest.mark.parametrize(
    "files",
    [
        {
            "proc/self/cgroup": "0::/a/b",
            "sys/fs/cgroup/a/b/memory.max": "max",
            "sys/fs/cgroup/a/cpu.max": "50000 100000",
            "sys/fs/cgroup/a/memory.max": "1000",
            "sys/fs/cgroup/a/memory.current": "700",
            "sys/fs/cgroup/a/memory.stat": "anon 500\ninactive_file 200",
        },
        {
            "proc/self/cgroup": "2:cpu,cpuacct:/a\n1:memory:/a",
            "sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us": "100000",
            "sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_period_us": "100000",
            "sys/fs/cgroup/memory/a/memory.limit_in_bytes": "1000",
            "sys/fs/cgroup/memory/a/memory.usage_in_bytes": "500",
        },
    ],
    ids=["v2", "v1"],
)
def test_cgroup_limits_count(sandbox, files):
    for path, text in files.items():
        sandbox.write(path, text)
    assert (machine.cores(sandbox.root), machine.free_memory(sandbox.root)) == (1, 500)
