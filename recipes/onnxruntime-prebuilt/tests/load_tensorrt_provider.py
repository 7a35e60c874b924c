"""Checks that the TensorRT provider links, with all its symbols, to the environment's TensorRT."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

capi = Path(sysconfig.get_path("platlib"), "onnxruntime", "capi")
# Loading it outside ONNX Runtime would run initialisers that need a session, so ldd binds it.
report = subprocess.run(
    ["ldd", "-r", capi / "libonnxruntime_providers_tensorrt.so"],
    env={"PATH": os.environ["PATH"]},
    capture_output=True,
    text=True,
    check=True,
).stdout
print(report)

found = dict(re.findall(r"(\S+) => (.+?)(?: \(0x|$)", report, re.MULTILINE))
tensorrt = {name: path for name, path in found.items() if name.startswith("libnv")}
assert any(name.startswith("libnvinfer.so") for name in tensorrt), "it does not link libnvinfer"
for name, path in tensorrt.items():
    assert Path(path).resolve().is_relative_to(Path(sys.prefix).resolve()), f"{name}: {path}"
# libonnxruntime_providers_shared.so supplies this one when ONNX Runtime loads the provider.
undefined = set(re.findall(r"undefined symbol: (\w+)", report)) - {"Provider_GetHost"}
assert not undefined, undefined
