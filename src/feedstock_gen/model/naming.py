"""Spells and reads the names of variants, build strings and Python versions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

NO_CUDA = "none"
# These two are only ever read from other people's build strings.
SOME_CUDA = "some"
UNMARKED = "unmarked"

_PYTHON = re.compile(r"(?:python|py|cp)?3\.?([0-9]{1,2})(?:\.\*)?(t?)")
# The c of a cuda or cpu that follows the hash is no digit of it.
_HASH = re.compile(r"h[0-9a-f]{7}(?:(?=cu|cp)|[0-9a-f]?(?![0-9a-f]))")
# Other channels run words together, as in cuda120py311 and np126py311cuda12.
_WORD = re.compile(r"[a-z]+(?:[0-9]+(?:\.[0-9]+)*)?")
_ACCELERATOR = re.compile(r"cpu|nocuda|gpu|cuda|(?:cuda|cu)(?P<version>[0-9][0-9.]*)")
# A CUDA version with an underscore before or in it: cuda_130, cuda_12.4, cuda13_0, cuda_13_0.
_VERSION_APART = re.compile(r"cu(?:da)?_(?P<digits>[0-9]+\.[0-9]+|1[0-9]{1,2})(?![0-9])")
_MINOR_APART = re.compile(r"cu(?:da)?1[0-9]_(?P<digits>[0-9])(?![0-9.])")


@dataclass(frozen=True)
class Variant:
    """A value for each axis: the CUDA version, and the other axes' markers in their order.

    The marker of an axis that is on is its name, and that of an axis with `values` is the value.
    For example, `Variant("13.0", ("tensorrt", "openmpi"))` is named cuda130_tensorrt_openmpi.
    """

    cuda: str = NO_CUDA
    features: tuple[str, ...] = ()

    @property
    def has_cuda(self) -> bool:
        return self.cuda not in (NO_CUDA, UNMARKED)

    @property
    def is_marked(self) -> bool:
        """Tells whether its name says either cpu or cuda."""
        return self.cuda != UNMARKED

    @property
    def cuda_version(self) -> str | None:
        """Gives the CUDA version, where its name has one."""
        return None if self.cuda in (NO_CUDA, SOME_CUDA, UNMARKED) else self.cuda

    @property
    def name(self) -> str:
        words = {NO_CUDA: "cpu", SOME_CUDA: "cuda", UNMARKED: UNMARKED}
        first = words.get(self.cuda) or f"cuda{self.cuda.replace('.', '')}"
        return "_".join((first, *self.features))

    def has(self, marker: str) -> bool:
        return self.has_cuda if marker == "cuda" else marker in self.features


class AmbiguousVersion(ValueError):
    """A CUDA version lacks its minor part."""


def cuda_version(text: str) -> str:
    """Reads a CUDA version as people type it: 13.0, cuda130, cu130, or none."""
    name = text.strip().lower()
    if name in (NO_CUDA, "cpu"):
        return NO_CUDA
    digits = re.sub(r"^cu(da)?[ _-]?", "", name)
    if re.fullmatch(r"[0-9]{1,2}\.[0-9]{1,2}", digits):
        return digits
    if digits != name and re.fullmatch(r"[0-9]{3,4}", digits):
        return f"{digits[:2]}.{digits[2:]}"
    if re.fullmatch(r"[0-9]{1,2}", digits):
        raise AmbiguousVersion(
            f"CUDA {text!r} is ambiguous; give the minor version too, as {digits}.0"
        )
    raise ValueError(f"{text!r} is not a CUDA version; write it as 13.0, or none")


def name_words(text: str) -> list[str]:
    """Splits a variant's name, as people type it, into its markers."""
    return re.split(r"[_+-]", text.strip().lower())


def python_version(text: str) -> str:
    """Reads 3.12, py312 or cp312. A `t` at the end means the free-threaded interpreter."""
    match = _PYTHON.fullmatch(text.strip().lower())
    if match is None:
        raise ValueError(f"{text!r} is not a Python version; write it as 3.12, or 3.14t")
    if match[2] and int(match[1]) < 13:
        raise ValueError(f"there is no Python {text}; the free-threaded ones start at 3.13t")
    return f"3.{match[1]}{match[2]}"


def is_free_threaded(python: str) -> bool:
    return python.endswith("t")


@cache
def python_order(python: str) -> tuple[int, bool]:
    """Sorts Pythons by age, with a free-threaded one just after its standard one."""
    return int(python.removesuffix("t").partition(".")[2]), is_free_threaded(python)


def python_pin(python: str) -> str:
    """Gives the value of the variant key `python`, as conda-forge-pinning spells it."""
    minor, _ = python_order(python)
    # From 3.13 the build string tells the standard interpreter from the free-threaded one.
    abi = f"cp{python.replace('.', '')}" if minor >= 13 else "cpython"
    return f"{python.removesuffix('t')}.* *_{abi}"


def python_of_pin(pin: str) -> str:
    """Reads a value of the variant key `python`: `3.14.* *_cp314t` gives 3.14t."""
    version = ".".join(re.findall(r"[0-9]+", pin)[:2])
    return f"{version}t" if re.search(r"_cp[0-9]+t$", pin) else version


def build_string(variant: Variant, python: str | None, number: int, digest: str = "*") -> str:
    """Spells a build string such as cuda130_tensorrt_py312_h1a2b3c4_200."""
    tag = f"py{python.replace('.', '')}_" if python else ""
    return f"{variant.name}_{tag}h{digest}_{number}"


def _words(build: str, number: int | None) -> list[str]:
    """Gives the parts between underscores, and then the words that are run together in them."""
    text = _HASH.sub("_", build.lower()).replace("+", "_")

    def joined(found: re.Match[str], joint: str) -> str:
        """Joins digits to the version before them, unless they are the build number."""
        digits, after = found["digits"], found.string[found.end() :]
        others = f"{found.string[: found.start()]}_{after}".split("_")
        if number is None:
            is_number = digits.isdigit() and not after and not any(map(str.isdigit, others))
        else:
            is_number = digits == str(number) and digits not in others
        return found[0] if is_number else found[0].replace("_", joint)

    text = _VERSION_APART.sub(lambda found: joined(found, ""), text)
    text = _MINOR_APART.sub(lambda found: joined(found, "."), text)
    return [*text.split("_"), *_WORD.findall(re.sub(r"(?<=[a-z])(?=py[0-9])", "_", text))]


def _cuda_of(digits: str) -> str:
    if "." not in digits:
        # The major version has two digits from CUDA 10 on, so 92 is 9.2 and 12 is 12.0.
        split = 2 if digits.startswith("1") or len(digits) > 2 else 1
        digits = f"{digits[:split]}.{digits[split:]}"
    major, minor, *_ = digits.split(".")
    return f"{major}.{minor or 0}"


def read_build_string(
    build: str, markers: Iterable[str] = (), number: int | None = None
) -> Variant:
    """Reads the variant from a build string, ours or another channel's.

    `markers` are the words to look for beside the CUDA version. For example, each of
    cuda118_py311_h1a2b3c4_200, cuda_118py311h1a2b3c4_0, h1a2b3c4_0_cuda11_8 and
    py3.11_cuda11.8_cudnn8.7.0_0 has CUDA 11.8. A bare cuda or gpu gives SOME_CUDA, and no such
    word at all gives UNMARKED.

    The build `number` tells whether the 110 of py311_cuda_110 is CUDA 11.0. Without it, digits
    that end a string with no other number are taken for the build number.
    """
    words = _words(build, number)
    features = tuple(marker for marker in markers if marker in words)
    found = [match for match in map(_ACCELERATOR.fullmatch, words) if match]
    if digits := next((match["version"] for match in found if match["version"]), None):
        return Variant(_cuda_of(digits), features)
    if not found:
        return Variant(UNMARKED, features)
    return Variant(NO_CUDA if found[0][0] in ("cpu", "nocuda") else SOME_CUDA, features)


def python_of_build_string(build: str) -> str | None:
    """Reads the Python version from a build string, as in py312, py314t and py3.11."""
    found = re.search(r"(?:py|cp)3\.?([0-9]{1,2})(t(?![a-gi-z]))?", _HASH.sub("_", build.lower()))
    return f"3.{found[1]}{found[2] or ''}" if found else None
