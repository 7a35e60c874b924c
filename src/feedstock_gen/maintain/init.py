"""`init`: a working project, copied from the bundled one."""

import json
import re
import tempfile
from importlib import metadata
from pathlib import Path

from feedstock_gen import __version__
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.secrets import redact
from feedstock_gen.project.loader import bundled_root, load_project
from feedstock_gen.render.files import project_files
from feedstock_gen.tools.files import folder_files, replace_all

_GITIGNORE = "# Built packages, and downloads that were put here by hand.\n/output/\n/sources/\n"


def own_requirement() -> str:
    """How pip got this feedstock-gen, so that the project's CI can get the same."""
    origin = json.loads(metadata.distribution("feedstock-gen").read_text("direct_url.json") or "{}")
    if not origin:
        return f"feedstock-gen=={__version__}"
    # The user of an SSH address is no secret, and is needed.
    url: str = origin["url"] if origin["url"].startswith("ssh:") else redact(origin["url"])
    if vcs := origin.get("vcs_info"):
        return f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return url


def _new_files() -> dict[str, bytes]:
    source = bundled_root()
    files = {
        path.relative_to(source).as_posix(): path.read_bytes()
        for folder in ("variants", "recipes")
        for path in folder_files(source / folder)
    }
    install = f"install: {json.dumps(own_requirement())}".encode()
    files["variants/ci.yaml"] = re.sub(
        rb"install: \.(?=\s)", lambda _: install, files["variants/ci.yaml"], count=1
    )
    with tempfile.TemporaryDirectory() as scratch:
        replace_all({Path(scratch, path): content for path, content in files.items()})
        rendered = project_files(load_project(Path(scratch)))
    return files | {path: text.encode() for path, text in rendered.items()}


def init(folder: Path) -> tuple[int, bool]:
    """Returns how many files it wrote, and whether .gitignore is one of them."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; init needs a folder")
    files = {folder / path: content for path, content in _new_files().items()}
    present = {path for path in files if path.exists() or path.is_symlink()}
    if clashes := sorted(p for p in present if not p.is_file() or p.read_bytes() != files[p]):
        names = [str(path.relative_to(folder)) for path in clashes]
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        raise InputError(
            f"{folder} already has {', '.join(names[:5])}{more}, and init overwrites nothing",
            "Nothing was written. Choose another folder.",
        )
    missing = {path: content for path, content in files.items() if path not in present}
    if not (folder / ".gitignore").exists():
        missing[folder / ".gitignore"] = _GITIGNORE.encode()
    replace_all(missing)
    return len(missing), folder / ".gitignore" in missing
