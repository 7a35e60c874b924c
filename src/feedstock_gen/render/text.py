"""Small pieces of generated YAML."""

import json
import re
from collections.abc import Iterable

from feedstock_gen.project.generated import MARK

Value = str | bool


def header(source: str) -> str:
    return f"{MARK} from {source}. Do not edit; run `feedstock-gen render`.\n"


def scalar(value: Value) -> str:
    """Booleans stay unquoted (a quoted "false" is true to conda-smithy), and versions quoted."""
    if isinstance(value, bool):
        return str(value).lower()
    return value if re.fullmatch(r"[A-Za-z][\w-]*", value) else json.dumps(value)


def one_of(name: str, values: Iterable[str]) -> str:
    """A Jinja test that `name` has one of the values."""
    quoted = [json.dumps(value) for value in dict.fromkeys(values)]
    return f"{name} == {quoted[0]}" if len(quoted) == 1 else f"{name} in [{', '.join(quoted)}]"


def on_platform(platform: str) -> str:
    return "aarch64" if platform == "linux-aarch64" else "x86_64"
