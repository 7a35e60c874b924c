"""How a project's CI gets this very feedstock-gen: from its git commit, or from a wheel."""

import base64
import csv
import hashlib
import io
import json
import re
import zipfile
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from urllib.parse import quote

from feedstock_gen import __version__
from feedstock_gen.generate.load.catalogs import bundled_root
from feedstock_gen.model.secrets import redact
from feedstock_gen.tools.files import folder_files

WHEEL_PATTERN = "vendor/feedstock_gen-*.whl"
_PACKAGE = Path(__file__).resolve().parents[1]
_WHEEL_TEXT = (
    b"Wheel-Version: 1.0\nGenerator: feedstock-gen\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
)


@dataclass(frozen=True)
class Install:
    requirement: str
    """What `pip install` takes, in the project's root."""
    files: dict[str, bytes] = field(default_factory=dict)
    """The wheel that the project must keep for that, by its path."""


def _git_requirement(distribution: metadata.Distribution) -> str | None:
    # A runner has neither this machine's folders nor its SSH keys, so only HTTP(S) will do.
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    vcs = origin.get("vcs_info", {})
    if vcs.get("vcs") != "git" or not origin["url"].startswith(("https://", "http://")):
        return None
    if redact(origin["url"]) != origin["url"]:
        return None
    folder = f"#subdirectory={quote(origin['subdirectory'])}" if "subdirectory" in origin else ""
    return f"git+{origin['url']}@{vcs['commit_id']}{folder}"


def _package_files() -> dict[str, bytes]:
    # In an editable install the bundled project lies beside the package, not in it.
    folders = {"feedstock_gen": _PACKAGE}
    folders |= {f"feedstock_gen/bundled/{n}": bundled_root() / n for n in ("variants", "recipes")}
    return {
        f"{name}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for name, folder in folders.items()
        for path in folder_files(folder)
    }


def _zipped(members: dict[str, bytes], record: str) -> bytes:
    rows = io.StringIO()
    writer = csv.writer(rows, lineterminator="\n")
    for name, content in members.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        writer.writerow((name, f"sha256={digest.decode()}", len(content)))
    writer.writerow((record, "", ""))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in (members | {record: rows.getvalue().encode()}).items():
            entry = zipfile.ZipInfo(name)  # dated 1980, so that the wheel's bytes repeat
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _own_wheel(distribution: metadata.Distribution) -> tuple[str, bytes]:
    """Packs the installed files again, which needs neither a build backend nor the network."""
    members = dict(sorted(_package_files().items()))
    digest = hashlib.sha256(repr(members).encode()).hexdigest()
    # Many commits share a version, and pip would not replace one of them with another.
    version = f"{__version__}+h{digest[:8]}"
    names = ("METADATA", "entry_points.txt", "licenses/LICENSE")
    info = {name: distribution.read_text(name) or "" for name in names}
    info["METADATA"] = re.sub(r"(?m)^Version: .*", f"Version: {version}", info["METADATA"], count=1)
    folder = f"feedstock_gen-{version}.dist-info"
    members |= {f"{folder}/{name}": text.encode() for name, text in info.items() if text}
    members[f"{folder}/WHEEL"] = _WHEEL_TEXT
    return f"feedstock_gen-{version}-py3-none-any.whl", _zipped(members, f"{folder}/RECORD")


def own_install(wheel_folder: str = "vendor") -> Install:
    distribution = metadata.distribution("feedstock-gen")
    if requirement := _git_requirement(distribution):
        return Install(requirement)
    name, wheel = _own_wheel(distribution)
    return Install(f"./{wheel_folder}/{name}", {f"{wheel_folder}/{name}": wheel})
