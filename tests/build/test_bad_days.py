"""After each of these the channel is whole, and the next run succeeds."""

import hashlib
import json
import os
import shlex
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import psutil
import pytest
from support import COMMAND, wait_for

from feedstock_gen.build.log import BuildLog
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.tools.files import sha256_of

BUILD = ("build", "tiny", "--variant=cpu")
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]


def assert_channel_is_whole(sandbox, count=1):
    folder = sandbox.root / "output/linux-64"
    records = json.loads((folder / "repodata.json").read_text())["packages.conda"]
    assert len(records) == count
    assert all(sha256_of(folder / name) == record["sha256"] for name, record in records.items())


def is_running(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


def in_namespace(kind, script, cwd):
    """Runs a script in a mount or network namespace of its own."""
    command = ["unshare", "--map-root-user", f"--{kind}"]
    if subprocess.run([*command, "true"], capture_output=True).returncode:
        pytest.skip(f"this machine gives no {kind} namespace")
    return subprocess.run([*command, "bash", "-c", script], cwd=cwd, capture_output=True, text=True)


@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.long
def test_a_signal_in_a_compile(sandbox, tmp_path, own_cache, number):
    build = (*BUILD, "--cache-dir", own_cache)
    sandbox.add_tiny_recipe()
    sandbox.run(*build)
    # As under ninja, the compiler's stand-in has a process group of its own.
    pid_file = tmp_path / "pid"
    sandbox.set_tiny_script(f"set -m; sleep 600 & echo $! > {pid_file}; wait")
    with sandbox.start(*build) as process:
        wait_for(lambda: pid_file.exists() and pid_file.read_text().strip())
        process.send_signal(number)
        assert process.wait() == (-9 if number == signal.SIGKILL else 130)
    compiler = int(pid_file.read_text())
    assert is_running(compiler) == (number == signal.SIGKILL)
    assert_channel_is_whole(sandbox)
    if number == signal.SIGKILL:
        assert (
            "would be freed" in sandbox.run("clean", "--dry-run", "--cache-dir", own_cache).stdout
        )
    sandbox.set_tiny_script("echo again")
    sandbox.run(*build)
    assert not is_running(compiler)
    assert [path for path in (own_cache / "work").iterdir() if path.is_dir()] == []


# Sends itself a signal when the package has its name, and is not yet in the index.
INTERRUPTED_PROMOTION = """
import os, sys
from feedstock_gen.cli import main
number, replace = int(sys.argv.pop()), os.replace
def interrupted(source, target):
    replace(source, target)
    if str(target).endswith(".conda") and "/output/" in str(target):
        os.kill(os.getpid(), number)
os.replace = interrupted
main()
"""


@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.long
def test_a_signal_in_promotion(sandbox, number):
    sandbox.add_tiny_recipe(name="earlier")
    sandbox.add_tiny_recipe()
    sandbox.run("build", "earlier", "--variant=cpu")
    command = [sys.executable, "-c", INTERRUPTED_PROMOTION, *BUILD, str(int(number))]
    code = subprocess.run(command, cwd=sandbox.root, capture_output=True).returncode
    assert code == (-9 if number == signal.SIGKILL else 130)
    assert_channel_is_whole(sandbox, 1 if number == signal.SIGKILL else 2)
    sandbox.run(*BUILD)
    assert_channel_is_whole(sandbox, 2)


def test_two_builds_at_once(sandbox):
    sandbox.add_tiny_recipe("sleep 2")
    sandbox.add_tiny_recipe("sleep 2", name="other")
    processes = [
        sandbox.start("build", name, "--variant=cpu") for name in ("tiny", "tiny", "other")
    ]
    outputs = [process.communicate()[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0, 0], outputs
    assert sum("Up to date" in output for output in outputs) == 1
    assert_channel_is_whole(sandbox, 2)


def test_a_full_disk(sandbox):
    sandbox.add_tiny_recipe(name="earlier")
    sandbox.add_tiny_recipe('head -c 3000000 /dev/urandom > "$RESULT"')
    build = shlex.join([*COMMAND, "build", "--variant=cpu"])
    result = in_namespace(
        "mount",
        f"""set -e; mkdir output; mount -t tmpfs -o size=1m none output
        {build} earlier; sha256sum output/linux-64/*.* > before
        {build} tiny || echo "exit $?"
        sha256sum output/linux-64/*.* | cmp before; test -z "$(find output -name '*partial')"
        mount -o remount,size=20m output; {build} tiny""",
        sandbox.root,
    )
    assert result.returncode == 0, result.stderr
    assert "exit 1" in result.stdout
    assert "No space left on device\nFree some space" in result.stderr


def test_a_read_only_folder(sandbox):
    sandbox.add_tiny_recipe()
    sandbox.run(*BUILD)
    before = sandbox.snapshot()
    program = shlex.join(COMMAND)
    result = in_namespace(
        "mount",
        f"""mount --bind . . && mount -o remount,ro,bind "$PWD" && cd "$PWD"
        {program} render; echo "exit $?"; {program} {shlex.join(BUILD)} --force; echo "exit $?" """,
        sandbox.root,
    )
    assert result.stdout == "exit 1\nexit 1\n"
    assert result.stderr.count("Read-only file system") == 2
    assert "Traceback" not in result.stderr
    assert sandbox.snapshot() == before
    sandbox.run("render")


@pytest.mark.long
def test_a_warm_cache_builds_with_no_network(sandbox):
    sandbox.add_tiny_recipe(tests="requirements: {build: [patchelf]}\ntests: [{script: 'true'}]\n")
    sandbox.run(*BUILD)
    program = shlex.join(COMMAND)
    script = f"{program} render && {program} {shlex.join(BUILD)} --force"
    result = in_namespace("net", script, sandbox.root)
    assert result.returncode == 0, result.stderr
    assert "Built:" in result.stdout


def test_output_that_is_not_utf8_or_has_no_end_of_line(sandbox, rattler_build, tmp_path):
    sandbox.add_tiny_recipe("printf 'caf\\xe9 \\xff\\n'; head -c 3000000 /dev/zero | tr '\\0' x")
    (job,) = sandbox.json(*BUILD)["jobs"]
    assert "caf\ufffd \ufffd" in Path(job["log"]).read_text()

    sandbox.set_tiny_script("printf 'caf\\xe9\\n'")
    sandbox.edit("recipes/tiny/feedstock.yaml", "repackaged", "source")  # for its toolchain/
    sandbox.run("render")
    stock = [rattler_build.path, "build", "-r", "recipes/tiny", "--output-dir", tmp_path / "stock"]
    said = subprocess.run(stock, cwd=sandbox.root, capture_output=True, timeout=300).stderr
    assert rb"caf\351" in said


@pytest.mark.parametrize(
    "words",
    [
        "package cache layer error: failed to remove existing cache directory",
        "Failed to resolve dependencies: failed to link _openmp_mutex-4.5-",
    ],
)
def test_a_clash_in_the_package_cache_is_tried_once_more(sandbox, tmp_path, words):
    """The script's words stand in for a race between two rattler-builds."""
    tries = tmp_path / "tries"
    clash = f"echo '{words}'; exit 1"
    sandbox.add_tiny_recipe(f"echo >> {tries}; if [ $(wc -l < {tries}) -lt 4 ]; then {clash}; fi")
    assert "a RATTLER_CACHE_DIR each" in sandbox.run(*BUILD, code=1).stderr
    assert tries.read_text() == "\n" * 2
    assert "starting once more" in sandbox.run(*BUILD).stderr
    assert_channel_is_whole(sandbox)


def test_a_log_is_written_as_it_passes(tmp_path):
    path, size = tmp_path / "log", 100 * 10**6
    command = ["bash", "-c", f"yes $(printf '%020000d' 0) | head -c {size}"]
    tracemalloc.start()
    try:
        with path.open("w") as file:
            BuildLog(path, file, Reporter()).run("it failed", command, {}, tmp_path)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert path.stat().st_size >= size
    path.unlink()
    assert peak < size / 50


@pytest.mark.slow
def test_a_huge_log_takes_no_memory_of_ours(sandbox):
    megabytes = 320
    sandbox.add_tiny_recipe(f"yes $(printf '%020000d' 0) | head -c {megabytes}000000 || true")
    peak = 0
    with sandbox.start(*BUILD) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = int(status.partition("VmHWM:")[2].partition("kB")[0] or peak)
            time.sleep(0.1)
        assert process.returncode == 0, process.stdout.read()
    log = sandbox.root / "output/.feedstock-gen/logs/tiny_linux-64_cpu.log"
    assert log.stat().st_size > megabytes * 10**6
    os.remove(log)
    assert 0 < peak < 300_000


def test_clean_frees_what_it_is_asked_to(sandbox):
    content, work, cached = "x" * 5000, "work/0123456789__", f"ccache/a/b/{'c' * 31}R"
    download = f"downloads/{hashlib.sha256(content.encode()).hexdigest()}/file"
    for path in (f"{work}.lock", f"{work}/file", download, cached):
        sandbox.write(f"cache/{path}", content)
    cache = sandbox.root / "cache"
    assert "5 kB" in sandbox.run("clean", "--cache-dir", cache).stdout
    assert not (cache / work).exists()
    assert (cache / cached).exists()
    sandbox.run("clean", "--all", "--cache-dir", cache)
    assert [path.name for path in cache.iterdir()] == ["work"]
