"""Makes the installed wheel's metadata agree with the conda package.

Usage: finish_metadata.py SITE_PACKAGES [PYTHON_VERSION]
"""

import re
import sys
from pathlib import Path


def admit_python_310(folder: Path) -> None:
    """Upstream asks for Python 3.11 from release 1.24, yet needs nothing that 3.10 lacks."""
    metadata = folder / "METADATA"
    metadata.write_bytes(
        metadata.read_bytes().replace(b"Requires-Python: >=3.11", b"Requires-Python: >=3.10")
    )


def add_plain_name(gpu_folder: Path) -> None:
    """Dependants ask `pip check` for either `onnxruntime` or `onnxruntime-gpu`."""
    folder = gpu_folder.with_name(gpu_folder.name.replace("onnxruntime_gpu", "onnxruntime"))
    folder.mkdir()
    metadata = (gpu_folder / "METADATA").read_bytes()
    files = {
        "METADATA": re.sub(rb"(?m)^Name: \S+", b"Name: onnxruntime", metadata, count=1),
        "INSTALLER": b"conda\n",
    }
    files["RECORD"] = "".join(f"{folder.name}/{name},,\n" for name in [*files, "RECORD"]).encode()
    for name, content in files.items():
        (folder / name).write_bytes(content)


if __name__ == "__main__":
    (installed,) = Path(sys.argv[1]).glob("onnxruntime*.dist-info")
    if sys.argv[2:] == ["3.10"]:
        admit_python_310(installed)
    if installed.name.startswith("onnxruntime_gpu"):
        add_plain_name(installed)
