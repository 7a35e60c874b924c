"""Reads `--provider-option`. ONNX Runtime answers a wrong one by going on without TensorRT."""

import difflib
import re
from collections.abc import Iterable, Mapping

from feedstock_gen.model.errors import InputError
from feedstock_gen.verify.models.graph import Graph
from feedstock_gen.verify.models.sizes import PROFILE_OPTIONS
from feedstock_gen.verify.models.tables import Tables
from feedstock_gen.verify.results import printable

# ONNX Runtime's Python module takes only these two words for a switch.
_SWITCH = {"true": "True", "1": "True", "false": "False", "0": "False"}


def _slip_of(name: str, known: Iterable[str]) -> str | None:
    def words(text: str) -> set[str]:
        return {"trt", "enable", *re.findall(r"[a-z0-9]+", text.lower())}

    def without_width(text: str) -> str:
        return re.sub(r"(?<=\D)(4|8|16|32|64)(?=_)", "#", text)

    names = list(known)
    # trt_fp8_enable is no slip of trt_fp16_enable, but an option that a release may come to have.
    if without_width(name) in map(without_width, names):
        return None
    reworded = [each for each in names if words(each) == words(name)]
    return next(iter(reworded or difflib.get_close_matches(name.lower(), names, 1, 0.88)), None)


def parse_options(typed: Iterable[str], tables: Tables) -> dict[str, str]:
    options = {}
    for text in typed:
        name, _, value = map(str.strip, text.partition("="))
        if not (re.fullmatch(r"[\w-]+", name) and value):
            raise InputError(
                f"--provider-option {text!r}: expected NAME=VALUE, as in trt_int8_enable=True"
            )
        if name not in tables.options and (meant := _slip_of(name, tables.options)):
            raise InputError(
                f"--provider-option: the provider has no option {name}",
                f"Perhaps you meant '{meant}'.",
            )
        kind = tables.options.get(name)
        if kind == "switch" and value.lower() not in _SWITCH:
            raise InputError(f"--provider-option {text!r}: expected True or False")
        if kind == "number" and not re.fullmatch(r"-?[0-9]+", value):
            raise InputError(f"--provider-option {text!r}: expected a whole number, with no unit")
        is_switch = kind == "switch" or (not kind and value.lower() in ("true", "false"))
        options[name] = _SWITCH[value.lower()] if is_switch else value
    if 0 < len(options.keys() & set(PROFILE_OPTIONS)) < len(PROFILE_OPTIONS):
        raise InputError(
            f"--provider-option: a profile needs all of {', '.join(PROFILE_OPTIONS)}",
            "Give the others, or use --shape NAME=MIN:OPT:MAX.",
        )
    return options


def check_profiles(options: Mapping[str, str], graph: Graph) -> None:
    for option in options.keys() & set(PROFILE_OPTIONS):
        for entry in options[option].split(","):
            name, _, shape = entry.rpartition(":")
            fault = None
            if name not in graph.types or not re.fullmatch(r"[0-9]+(x[0-9]+)*", shape):
                fault = "is not an input's name and its sizes, as in x:1x128"
            # For an input whose values are sizes, a profile gives those values.
            elif (dims := graph.dims(name)) and name not in graph.deciding_sizes:
                fault = f"needs {len(dims)} sizes" * (len(dims) != len(shape.split("x")))
            if fault:
                raise InputError(printable(f"--provider-option {option}: {entry!r} {fault}"))
