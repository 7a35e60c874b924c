"""List, for each provider macro, the files blind to it: find_blind_sources.py TREE OUT.

A file can see a macro if it names it, or includes a file that can. Every #include counts,
whatever #if it stands under and whichever file it could mean, so a list can only be too short.
"""

import os
import re
import sys
from collections import defaultdict
from pathlib import Path

MACROS = (
    "DISABLE_CUSPARSE_DEPRECATED",
    "ENABLE_CUDA_NHWC_OPS",
    "ORT_USE_NCCL",
    "USE_CUDA",
    "USE_CUDA_MINIMAL",
    "USE_FLASH_ATTENTION",
    "USE_LEAN_ATTENTION",
    "USE_MEMORY_EFFICIENT_ATTENTION",
    "USE_NCCL_P2P",
    "USE_TENSORRT",
)
SUFFIXES = (".c", ".cc", ".cpp", ".h", ".hpp", ".inc", ".cuh")
INCLUDE = re.compile(rb'#[ \t]*include[ \t]*(["<])([^">\n]+)')


def list_files(tree: Path) -> set[str]:
    return {
        os.path.join(folder, name)
        for top in ("include", "onnxruntime")
        for folder, _, names in os.walk(tree / top)
        for name in names
        if name.endswith(SUFFIXES) and not folder.startswith(f"{tree}/onnxruntime/test")
    }


def main(tree: Path, out: Path) -> None:
    files = list_files(tree)
    by_name = defaultdict(list)
    for file in files:
        by_name[os.path.basename(file)].append(file)

    included_by: dict[str, set[str]] = defaultdict(set)
    users: dict[str, set[str]] = {macro: set() for macro in MACROS}
    for file in files:
        text = Path(file).read_bytes()
        for macro in MACROS:
            if macro.encode() in text:
                users[macro].add(file)
        for quote, raw in INCLUDE.findall(text):
            header = raw.decode(errors="replace")
            beside = os.path.normpath(os.path.join(os.path.dirname(file), header))
            if quote == b'"' and beside in files:
                included_by[beside].add(file)
                continue
            ending = "/" + header.split("./")[-1]
            for candidate in by_name[os.path.basename(header)]:
                if candidate.endswith(ending):
                    included_by[candidate].add(file)

    out.mkdir(parents=True, exist_ok=True)
    for macro, found in users.items():
        pending = list(found)
        while pending:
            new = included_by[pending.pop()] - found
            found |= new
            pending.extend(new)
        (out / macro).write_text("".join(f"{file}\n" for file in sorted(files - found)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
