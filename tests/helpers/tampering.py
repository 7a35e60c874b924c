"""Takes a real package apart, so that a test can break it in one way and pack it again."""

import hashlib
import io
import json
import struct
import tarfile
import zipfile
from pathlib import Path

import zstandard
from elftools.elf.elffile import ELFFile
from support import unpack

LIBRARY = "lib/libexample.so"
CAPI = "lib/python3.12/site-packages/onnxruntime/capi"
TENSORRT_PROVIDER = f"{CAPI}/libonnxruntime_providers_tensorrt.so"
CUDA_PROVIDER = f"{CAPI}/libonnxruntime_providers_cuda.so"


def write_conda(path, info, content):
    """`info` and `content` are the bytes of the two tar files."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as outer:
        outer.writestr("metadata.json", '{"conda_pkg_format_version": 2}')
        for kind, data in (("pkg", content), ("info", info)):
            outer.writestr(f"{kind}-{path.stem}.tar.zst", zstandard.compress(data, 1))
    return path


def tar_of(files, extra=()):
    """`extra` are further members, which have no content."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(data), 0o755
            tar.addfile(entry, io.BytesIO(data))
        for entry in extra:
            tar.addfile(entry)
    return buffer.getvalue()


class Parts:
    def __init__(self, files, index, about):
        self.files, self.index, self.about = files, index, about
        self.links = {}

    @classmethod
    def of(cls, package, folder, leave_out=()):
        root = unpack(package, folder)
        files = {
            name: path.read_bytes()
            for path in root.rglob("*")
            if path.is_file()
            and not (name := str(path.relative_to(root))).startswith(("info/", *leave_out))
        }
        index, about = (
            json.loads((root / f"info/{n}.json").read_text()) for n in ("index", "about")
        )
        return cls(files, index, about)

    def copy(self, **index):
        deep = json.loads(json.dumps([self.index | index, self.about]))
        return Parts(dict(self.files), *deep)

    def replace(self, path, old, new):
        """Overwrites a string in a binary, which keeps its length."""
        assert old in self.files[path] and len(new) <= len(old)
        self.files[path] = self.files[path].replace(old, new.ljust(len(old), b"\0"))
        return self

    def poke(self, path, offset, layout, value):
        data = bytearray(self.files[path])
        struct.pack_into(layout, data, offset, value)
        self.files[path] = bytes(data)
        return self

    def make_stack_executable(self, path):
        elf = ELFFile(io.BytesIO(self.files[path]))
        kinds = [segment["p_type"] for segment in elf.iter_segments()]
        header = elf["e_phoff"] + kinds.index("PT_GNU_STACK") * elf["e_phentsize"]
        return self.poke(path, header + 4, "<I", 7)

    def depend(self, name, spec=None):
        """Puts `spec` in place of its dependency on `name`; None only removes that."""
        kept = [each for each in self.index["depends"] if each.split()[0] != name]
        self.index["depends"] = kept + [spec] * bool(spec)
        return self

    def info(self, listed=None):
        paths = [
            {"_path": name, "path_type": "hardlink", "size_in_bytes": len(data)}
            | {"sha256": hashlib.sha256(data).hexdigest()}
            for name, data in (listed or self.files).items()
        ]
        paths += [{"_path": name, "path_type": "softlink"} for name in self.links]
        documents = {"index": self.index, "about": self.about}
        documents["paths"] = {"paths": paths, "paths_version": 1}
        return {f"info/{name}.json": json.dumps(each).encode() for name, each in documents.items()}

    @property
    def stem(self):
        return "{name}-{version}-{build}".format(**self.index)

    def pack(self, channel, *, listed=None, extra=()):
        """paths.json lists the files as they are now, unless `listed` gives others."""
        path = Path(channel, self.index["subdir"], f"{self.stem}.conda")
        links = [tarfile.TarInfo(name) for name in self.links]
        for link in links:
            link.type, link.linkname = tarfile.SYMTYPE, self.links[link.name]
        return write_conda(path, tar_of(self.info(listed)), tar_of(self.files, [*links, *extra]))


def by_name(report):
    return {check["name"]: check for check in report["checks"]}


def failures(checks):
    """The details of the failed ones, by name."""
    checks = [each if isinstance(each, dict) else vars(each) for each in checks]
    return {each["name"]: each["detail"] for each in checks if each["status"] == "failed"}
