"""Small pieces of generated YAML."""

import json
import re
from collections.abc import Iterable

from feedstock_gen.generate.write.generated import MARK
from feedstock_gen.model.platforms import FACTS
from feedstock_gen.model.variant_keys import Value

_BARE_WORD = re.compile(r"(?!(?i:true|false|null|yes|no|on|off|y|n)$)[A-Za-z][\w-]*")


def header(source: str) -> str:
    return f"{MARK} from {source}. Do not edit; run `feedstock-gen render`.\n"


def scalar(value: Value) -> str:
    """Booleans stay unquoted (a quoted "false" is true to conda-smithy), and versions quoted."""
    return value if isinstance(value, str) and _BARE_WORD.fullmatch(value) else json.dumps(value)


def one_of(name: str, values: Iterable[str]) -> str:
    """Gives a Jinja test that `name` has one of the values."""
    quoted = [json.dumps(value) for value in dict.fromkeys(values)]
    return f"{name} == {quoted[0]}" if len(quoted) == 1 else f"{name} in [{', '.join(quoted)}]"


def on_platform(platform: str, among: Iterable[str]) -> str:
    """Gives the selector that tells a platform from the others of `among`."""
    facts = FACTS[platform]
    return facts.cpu if all(FACTS[p].is_linux for p in among) else f"{facts.system} and {facts.cpu}"
