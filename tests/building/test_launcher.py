"""The command that the launcher gives ccache, shown by a stand-in that prints it."""

import os
import subprocess
from importlib.resources import files

LAUNCHER = files("feedstock_gen.render") / "toolchain/launch.sh"
CUDA_HEADERS = "/prefix/targets/x86_64-linux/include"


def launched(folder, *command):
    ccache = folder / "ccache"
    ccache.write_text('#!/bin/sh\necho "$@"\n')
    ccache.chmod(0o755)
    env = {
        "PATH": f"{folder}:{os.environ['PATH']}",
        "PREFIX": "/prefix",
        "FEEDSTOCK_HOST": "/host",
        "NVCC_APPEND_FLAGS": f" -I{CUDA_HEADERS} -L/prefix/targets/x86_64-linux/lib",
    }
    return subprocess.check_output(["bash", LAUNCHER, *command], env=env, text=True).strip()


def test_a_folder_that_nvcc_has_already_does_not_change_its_command(tmp_path):
    rest = ("-isystem", "/prefix/targets", "-c", "a.cu")
    for repeated in ((), ("-isystem", CUDA_HEADERS)):
        assert launched(tmp_path, "nvcc", *repeated, *rest) == "nvcc -isystem /host/targets -c a.cu"


def test_another_compiler_keeps_that_folder(tmp_path):
    expected = "c++ -isystem /host/targets/x86_64-linux/include"
    assert launched(tmp_path, "c++", "-isystem", CUDA_HEADERS) == expected
