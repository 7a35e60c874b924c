"""Field types: each takes a value as people type it, and gives its one clean spelling.

Whatever passes here may be written into a recipe, script or workflow, so each type admits only
characters that mean nothing there. `Prose` goes into comments and messages alone.
"""

import base64
import re
from collections.abc import Callable, Iterable
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from feedstock_gen.model.errors import InputError
from feedstock_gen.model.naming import cuda_version, python_version
from feedstock_gen.model.platforms import any_platform_name, platform_name
from feedstock_gen.model.secrets import redact
from feedstock_gen.model.versions import parse_range

FORMAT_VERSION = 1
_BOOLEANS = {"true": True, "false": False}
_ADDRESS = re.compile(r"[a-z0-9+]+://([^/\s]*@)?(?:[\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[^?#@\s]*)?")


class Data(BaseModel):
    """A part of a project file: closed to unknown keys, and frozen."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def gpu_arch(text: str) -> str:
    match = re.fullmatch(r"(?:sm_?)?([0-9]{1,2})\.?([0-9][af]?)(-real)?", text.strip().lower())
    if match is None:
        raise ValueError(f"{text!r} is not a GPU architecture; write it as 90, 8.7 or 90-real")
    return f"{match[1]}{match[2]}{match[3] or ''}"


def sha256_hex(text: str) -> str:
    if re.fullmatch(r"sha256-[A-Za-z0-9+/]{43}=", text):
        return base64.b64decode(text.removeprefix("sha256-")).hex()
    digest = text.strip().lower().removeprefix("sha256:")
    if not re.fullmatch(r"[0-9a-f]{64}", digest):
        raise ValueError(f"{text!r} is not a sha256: 64 hex digits, or 'sha256-' and base64")
    return digest


def channel_name(text: str) -> str:
    if not text or text.startswith("-") or re.search(r"[\x00-\x1f\x7f$`\"'\\{}]", text):
        raise ValueError("a channel is a name, an address or a folder, without $ ` \" ' \\ { }")
    if "://" in text and not text.startswith("file:"):
        # Credentials in any other form could be neither handed on nor kept out of the logs.
        address = _ADDRESS.fullmatch(text)
        if not address or "/t/" in (address[3] or "")[1:]:
            raise ValueError(
                "after its scheme, a channel's address is "
                "[USER:PASSWORD@]HOST[:PORT][/t/TOKEN]/PATH; percent-encode a password and any "
                "space, or store credentials with `rattler-build auth login`"
            )
    return text


def _range(text: str) -> str:
    parse_range(text)
    return text.replace(" ", "")


def _cuda_range(text: str) -> str:
    return _range(text) if re.search(r"[<>=!*,|]", text) else cuda_version(text)


def _prose(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _readable_format(number: int) -> int:
    if number > FORMAT_VERSION:
        raise ValueError(
            f"format {number} is newer than this feedstock-gen reads ({FORMAT_VERSION}); "
            "upgrade feedstock-gen"
        )
    if number < 1:
        raise ValueError("formats start at 1")
    return number


def matching(pattern: str, what: str, clean: Callable[[str], str] = str) -> AfterValidator:
    def check(text: str) -> str:
        if len(text) > 500 or not re.fullmatch(pattern, clean(text), re.ASCII):
            raise ValueError(f"{text[:80]!r} is not {what}")
        return clean(text)

    return AfterValidator(check)


def as_list(value: Any) -> Any:
    return () if value is None else value if isinstance(value, list | tuple) else (value,)


Item = TypeVar("Item")
Many = Annotated[tuple[Item, ...], BeforeValidator(as_list)]

Format = Annotated[int, AfterValidator(_readable_format)]
Platform = Annotated[str, AfterValidator(platform_name)]
AnyPlatform = Annotated[str, AfterValidator(any_platform_name)]
Cuda = Annotated[str, AfterValidator(cuda_version)]
CudaRange = Annotated[str, AfterValidator(_cuda_range)]
Python = Annotated[str, AfterValidator(python_version)]
GpuArch = Annotated[str, AfterValidator(gpu_arch)]
Sha256 = Annotated[str, AfterValidator(sha256_hex)]
Channel = Annotated[str, AfterValidator(channel_name)]
Range = Annotated[str, AfterValidator(_range)]
Prose = Annotated[str, AfterValidator(_prose)]
Version = Annotated[str, matching(r"\d{1,9}(\.\d{1,9})*([a-z]+\d*)?", "a version such as 1.30.0")]
Name = Annotated[str, matching(r"[a-z0-9][a-z0-9_.-]*", "a name (a-z 0-9 _ . -)", str.lower)]
Marker = Annotated[str, matching(r"[a-z][a-z0-9]*", "a marker (a-z, then a-z 0-9)", str.lower)]
Identifier = Annotated[str, matching(r"[a-z][a-z0-9_]*", "a key (a-z, then a-z 0-9 _)")]
FileName = Annotated[str, matching(r"\w[\w.+-]*", "a file name (letters, digits, . + _ -)")]
Word = Annotated[
    str, matching(r"[\w.,+*<>=!/: -]*", "plain (letters, digits, . , + * < > = ! / : -)")
]
PipRequirement = Annotated[
    str, matching(r"[a-z0-9][a-z0-9_.-]*(==|<|>=)[\d.]+", "a requirement such as numpy<2")
]
PinKey = Annotated[
    str, matching(r"[A-Za-z]\w*", "a variant key", lambda key: re.sub(r"[.-]", "_", key))
]
# To rattler-build the text "false" is true.
PinValue = Annotated[Word, AfterValidator(lambda text: _BOOLEANS.get(text.lower(), text))]
Pins = dict[PinKey, Annotated[Many[PinValue], Field(min_length=1)]]
Url = Annotated[
    str,
    matching(
        r"(https?|file)://([\w.~%+:/?&=-]|\{version\})+",
        "an http(s) address without credentials, spaces or shell characters",
    ),
]


def clean_option(
    option: str, parse: Callable[[str], str], values: Iterable[str]
) -> tuple[str, ...]:
    """Gives each value of a repeatable option in its one spelling. Commas separate values too."""
    try:
        return tuple(dict.fromkeys(parse(part) for value in values for part in value.split(",")))
    except ValueError as error:
        raise InputError(redact(f"{option}: {error}")) from None
