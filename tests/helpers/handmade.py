"""Tiny packages and environments around libraries that gcc compiles on the spot."""

import base64
import hashlib
import json
import struct
import subprocess
import sys

from tampering import Parts

GPU = ["__cuda", "cuda-version >=13.0,<14", "__glibc >=2.36"]
CUDA = "cuda130_h1234567_200"
SITE = f"lib/python{sys.version_info[0]}.{sys.version_info[1]}/site-packages"


def package(files=None, name="a", build=CUDA, depends=GPU, about=None, **index):
    index = {"version": "1.0", "build_number": 0, "subdir": "linux-64", **index}
    index |= {"name": name, "build": build, "depends": list(depends)}
    return Parts(files or {f"share/{name}": b""}, index, about or {})


def library(folder, name, *flags, code="int f(void) { return 1; }", gpu_code=()):
    """`gpu_code` names images, as sm_90a or compute_90. They have nvcc's headers, and no code.

    compute_90_8.8 also gives the version of the PTX language.
    """
    if gpu_code:
        images = b"".join(
            struct.pack(
                "<HHIQ8xHHI8xQ",
                *(2 if kind == "sm" else 1, 0, 48, 0, *map(int, isa.split(".")[::-1])),
                *(int(arch.rstrip("a")), 0x100000 * arch.endswith("a")),
            )
            for kind, arch, isa, *_ in (f"{image}_9.0".split("_") for image in gpu_code)
        )
        data = struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(images)) + images
        numbers = ",".join(map(str, data))
        code += f'__attribute__((section(".nv_fatbin"))) unsigned char images[] = {{{numbers}}};'
    options = ["-shared", "-fPIC", f"-Wl,-soname,{name}", "-Wl,--no-as-needed", "-L.", *flags]
    command = ["gcc", "-o", name, "-x", "c", "-", *options]
    subprocess.run(command, input=code.encode(), cwd=folder, check=True)
    return (folder / name).read_bytes()


def _write(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content)


def install_conda(prefix, parts):
    paths = json.loads(parts.info()["info/paths.json"])
    record = parts.index | {"files": list(parts.files), "paths_data": paths}
    _write(prefix, parts.files | {f"conda-meta/{parts.stem}.json": json.dumps(record).encode()})
    return prefix


def record_line(path, content):
    """A file's line in a wheel's RECORD."""
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest())
    return f"{path},sha256={digest.decode().rstrip('=')},\n"


def install_wheel(prefix, name, files, installer="pip", version="1.0"):
    """Leaves what pip and uv leave."""
    info = f"{name.replace('-', '_')}-{version}.dist-info"
    files = files | {f"{info}/INSTALLER": installer.encode()}
    record = "".join(record_line(path, content) for path, content in files.items())
    _write(prefix / SITE, files | {f"{info}/RECORD": f"{record}{info}/RECORD,,\n".encode()})
    return prefix
