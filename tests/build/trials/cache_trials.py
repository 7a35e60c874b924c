"""The build script of test_compiler_cache.py's recipes, which runs with their real compilers.

After each edit a source is compiled through the launcher and by the compiler alone. The digests
of both objects go into the package.
"""

import hashlib
import json
import os
import random
import shlex
import subprocess
from pathlib import Path

PREFIX = Path(os.environ["PREFIX"])
LAUNCHER = os.environ["CMAKE_CXX_COMPILER_LAUNCHER"]
STATS = Path("stats.log").absolute()
CUDA = "CUDACXX" in os.environ
BRANCH = "#ifdef GPU\nint answer() { return 1; }\n#else\nint answer() { return 2; }\n#endif\n"
HAS_HEADER = "#if __has_include(<gpulib.h>)\n#define GPU\n#endif\n" + BRANCH
FROM_HEADER = "#include <value.h>\nint answer() { return VALUE; }\n"
# Each has the assembler read the file `blob`.
ASSEMBLED = {
    "incbin": (r'asm(".data\n.incbin \"blob\"\n.text");' "\n", ""),
    "capitals": (r'asm(".data\n\t.INCBIN\t\"blob\"\n.text");' "\n", ""),
    "macro": ('#define D(a, b) "." #a #b\n' r'asm(D(inc, lude) " \"blob\"");' "\n", ""),
    "its own macro": (r'asm(".irp x,lude\n.inc\\x \"blob\"\n.endr");' "\n", ""),
    "pipe": (r'asm(".include \"blob\"");' "\n", "-pipe"),
    "language option": ('.include "blob"\n', "-x assembler"),
    "extra input": ("int answer;\n", "-Wa,blob"),
}


def with_and_without_macro(source, files=None, flags=""):
    return [({"a.cpp": source, **(files or {})}, flags), ({}, f"{flags} -DGPU")]


# Each trial is a list of steps: the files to write (None removes one), and the flags.
CXX_TRIALS = {
    "plain macro": with_and_without_macro(BRANCH),
    "computed include": with_and_without_macro('#define H "b.h"\n#include H\n', {"b.h": BRANCH}),
    "forced include": with_and_without_macro("", {"b.h": BRANCH}, "-include b.h"),
    "def file": with_and_without_macro('#include "ops.def"\n', {"ops.def": BRANCH}),
    "token pasting": with_and_without_macro(
        "#define JOIN(a, b) a##b\n#if JOIN(G, PU)\nint answer = 1;\n#endif\n"
    ),
    "generated header": [
        ({"a.cpp": FROM_HEADER, "gen/value.h": "#define VALUE 1\n"}, "-Igen"),
        ({"gen/value.h": "#define VALUE 2\n"}, "-Igen"),
    ],
    "header that newly exists": [
        ({"a.cpp": HAS_HEADER}, ""),
        ({PREFIX / "include/gpulib.h": ""}, ""),
        ({PREFIX / "include/gpulib.h": None}, ""),
    ],
    "header that hides another": [
        ({"a.cpp": FROM_HEADER, "late/value.h": "#define VALUE 1\n"}, "-Iearly -Ilate"),
        ({"early/value.h": "#define VALUE 2\n"}, "-Iearly -Ilate"),
        ({}, "-Ilate -Iearly"),
    ],
    "dependency flags": [
        ({"a.cpp": FROM_HEADER, "system/value.h": "#define VALUE 1\n"}, "-MMD -isystem system"),
        ({"system/value.h": "#define VALUE 2\n"}, "-MMD -isystem system"),
    ],
    "column": [
        ({"a.cpp": f"#include <source_location>\nint answer() {{ return{gap}"
          "std::source_location::current().column(); }\n"}, "-std=c++20")
        for gap in (" ", "    ")
    ],
    **{
        f"assembler reads by {way}": [
            ({"a.cpp": source, "blob": text}, flags) for text in ("nop", "ret")
        ]
        for way, (source, flags) in ASSEMBLED.items()
    },
    "file that an option names": [
        ({"a.cpp": "int answer(int x) { return x + 1; }\n", "options": text}, "-Wa,@options")
        for text in ("--defsym one=1", "--defsym two=2")
    ],
    "prefix in a macro": [
        ({"a.cpp": "const char* where() { return X; }\n"}, f"-D 'X=\"{PREFIX}/share\"'"),
        ({}, f"-D 'X=\"{PREFIX}/lib\"'"),
    ],
    "precompiled header": [
        ({"a.cpp": "int answer() { return value(); }\n", "p.h": text}, f"-include p.h {flag}")
        for text, flag in [
            (BRANCH.replace("int answer", "inline int value"), ""),
            (BRANCH.replace("int answer", "inline int value"), "-DGPU"),
            ("#define value() 3\n", "-DGPU"),
            ("#define value() 4\n", "-DGPU"),
        ]
    ],
}  # fmt: skip
KERNEL = "__global__ void kernel(int* out) {\n#if %s\n*out = VALUE;\n#endif\n}\n"
TWO_GPUS = "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90"
CUDA_TRIALS = {
    f"macro that only architecture {arch} sees": [
        ({"a.cu": KERNEL % f"__CUDA_ARCH__ == {arch}0"}, f"{TWO_GPUS} -DVALUE=1"),
        ({}, f"{TWO_GPUS} -DVALUE=2"),
    ]
    for arch in (80, 90)
} | {
    "file that the assembler reads": [
        ({"a.cu": ASSEMBLED["macro"][0], "blob": "nop"}, ""),
        ({"blob": "ret"}, ""),
    ],
    "script for a host compiler": [
        ({"a.cu": "int answer(int a) { return a * 8; }\n", "host.sh": script}, "-ccbin ./host.sh")
        for script in (f'#!/bin/sh\nexec $CXX "$@" -O{level}\n' for level in (0, 2))
    ],
    "option for the host compiler": [
        ({"a.cu": "int answer(int a) { return a * 8; }\n"}, "-Xcompiler -O0"),
        ({}, "-Xcompiler -O2"),
    ],
}


def random_edits(seed, count=25):
    """Edits to a source, its own header and a dependency's headers in the host prefix."""
    choose = random.Random(seed).choice
    source = (
        '#include "own.h"\n#include <dep.h>\n#if __has_include(<extra.h>)\n#include <extra.h>\n'
        "#else\n#define EXTRA 0\n#endif\n#ifndef FLAG\n#define FLAG 0\n#endif\n"
        "int answer(int x) { return x * OWN + 10 * DEP + 100 * EXTRA + 1000 * FLAG + __LINE__; }\n"
    )
    dependency = [f"#define DEP {number}\n" for number in range(3)]
    contents = {
        "a.cpp": [source, "\n" + source, source + "// a comment\n"],
        "own.h": [f"#define OWN {number}\n" for number in range(3)],
        PREFIX / "include/dep.h": dependency,
        "vendored/dep.h": [None, *dependency],
        PREFIX / "include/extra.h": [None, "#define EXTRA 1\n", "#define EXTRA DEP\n"],
    }
    options = ["", "-O0", "-DFLAG=1", "-DFLAG=2", "-Ivendored", "-MMD", "-DUNUSED", "-fno-plt"]
    steps = [({name: texts[0] for name, texts in contents.items()}, "")]
    for _ in range(count):
        name = choose(list(contents))
        steps.append(({name: choose(contents[name])}, f"{choose(options)} {choose(options)}"))
    return steps


def write(files):
    for name, text in files.items():
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            path.unlink(missing_ok=True)
        else:
            path.write_text(text)
            path.chmod(0o755)
            os.utime(path, (1e9, 1e9))  # as in a conda package, the time says nothing


def compiled(launcher, flags, env):
    cuda = Path("a.cu").exists()
    compiler = [os.environ["CUDACXX"]] if cuda else [os.environ["CXX"], "-O2"]
    command = [*launcher, *compiler, "-isystem", str(PREFIX / "include"), *shlex.split(flags)]
    if Path("p.h").exists():
        Path("p.h.gch").unlink(missing_ok=True)
        header = [word for word in command if word not in ("-include", "p.h")]
        subprocess.run([*header, "-x", "c++-header", "-o", "p.h.gch", "-c", "p.h"], check=True)
    command += ["-o", "a.o", "-c", "a.cu" if cuda else "a.cpp"]
    subprocess.run(command, check=True, env=os.environ | env)
    return hashlib.sha256(Path("a.o").read_bytes()).hexdigest()


def run(name, steps):
    folder = Path(os.environ["SRC_DIR"], name.replace(" ", "_"))
    folder.mkdir()
    os.chdir(folder)
    for files, flags in steps:
        write(files)
        STATS.write_text("")
        cached = compiled([LAUNCHER], flags, {"CCACHE_STATSLOG": str(STATS)})
        # nvcc alone puts its process id into an object, so it keeps the launcher's options.
        alone = compiled([LAUNCHER] if CUDA else [], flags, {"CCACHE_DISABLE": "1"})
        yield {"cached": cached, "alone": alone, "hit": "cache_hit" in STATS.read_text()}


if __name__ == "__main__":
    trials = CUDA_TRIALS if CUDA else CXX_TRIALS | {f"seed {n}": random_edits(n) for n in range(3)}
    first = ({"a.cu" if CUDA else "a.cpp": "int answer() { return 1; }\n"}, "")
    trials["unused macro"] = [first, ({}, "-DUSE_TENSORRT=1 -Iunused")]
    results = {name: list(run(name, steps)) for name, steps in trials.items()}
    for header in PREFIX.glob("include/*.h"):
        if header.name in ("dep.h", "extra.h"):
            header.unlink()
    (PREFIX / "share").mkdir(exist_ok=True)
    (PREFIX / "share/tiny.txt").write_text(json.dumps(results))
