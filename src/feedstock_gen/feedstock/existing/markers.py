"""Names a feedstock's jobs by the variant keys that tell them apart."""

import re
from collections.abc import Mapping, Sequence

from feedstock_gen.model.variant_keys import PYTHON_KEY

_OFF = ("", "none", "false")
_ON = "true"


def _word(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())


def _marker(key: str, value: str) -> str:
    """Gives the word for a value: `nccl` for with_nccl true, `mkl` for mkl, `hdf5114` for 1.14."""
    word = _word(value)
    if word in _OFF:
        return ""
    if word == _ON:
        return _word(key.removeprefix("with_"))
    if key == PYTHON_KEY:
        return f"py{word}"
    return word if word[0].isalpha() else f"{_word(key)}{word}"


def _plainness(key: str, values: Sequence[str]) -> int:
    """Ranks the keys that change together: a switch names a job best, and a version worst."""
    words = {_word(value) for value in values} - {*_OFF}
    if words <= {_ON}:
        return 3 if key in ("is_python_min", "is_freethreading", "is_abi3") else 0
    if key == PYTHON_KEY:
        return 2
    return 1 if all(word.isalpha() for word in words) and key != "channel_sources" else 3


def _telling_keys(jobs: Sequence[Mapping[str, str]], axes: Sequence[str]) -> list[str]:
    """Picks the known axes that are on, and as few more as it takes to tell the jobs apart."""

    def kinds(keys: Sequence[str]) -> int:
        return len({tuple(job.get(key, "") for key in keys) for job in jobs})

    def rank(key: str) -> tuple[int, str]:
        return _plainness(key, [job.get(key, "") for job in jobs]), key

    chosen = [axis for axis in axes if any(_word(job.get(axis, "")) == _ON for job in jobs)]
    for key in sorted({key for job in jobs for key in job}, key=rank):
        if kinds([*chosen, key]) > kinds(chosen):
            chosen.append(key)
    return sorted(chosen, key=lambda key: key == PYTHON_KEY)


def markers_of(jobs: Sequence[Mapping[str, str]], axes: Sequence[str]) -> list[tuple[str, ...]]:
    """Gives each job's markers, from its variant keys and their values. No two get the same."""
    keys = _telling_keys(jobs, axes)
    found: list[tuple[str, ...]] = []
    for job in jobs:
        plain = words = tuple(filter(None, (_marker(key, job.get(key, "")) for key in keys)))
        number = 1
        while words in found:  # values such as 1.10 and 11.0 give the same word
            number += 1
            words = (*plain, f"job{number}")
        found.append(words)
    return found
