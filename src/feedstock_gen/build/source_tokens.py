"""Finds the tokens in a job's source URLs, and masks them in what its packages record.

A URL loses every part that may hold a token. Other text loses only what surely is one, since a
package's tests and its description must stay as they were written.
"""

import json
import os
import re
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import quote, quote_plus, unquote, urlsplit

from feedstock_gen.build.job_recipe import JobRecipe
from feedstock_gen.build.recipe_scripts import NAMED_VARIABLE
from feedstock_gen.build.recipe_sources import urls_of

MASK = "REDACTED"
_SHORTEST, _SHORTEST_SURE = 3, 6
_SECRET_NAME = re.compile(
    r"(^|[_-])(auth|key|sig|signature)$|(token|secret|password|credential)s?$|apikey$", re.I
)
# Their paths hold hashes and commits, and never a token.
_OPEN_HOSTS = ("github.com", "gitlab.com", "files.pythonhosted.org")
_JINJA = r"\$\{\{.*?\}\}"
_URL = re.compile(
    rf"""(?:\b(?!file:)[a-z+]+://|(?<=url: )(?=\$)|(?<=url: ["'])(?=\$))"""
    rf"""(?:{_JINJA}|,(?=\S)|[^\s"'<>,\]}}])+"""
)
_PARTS = re.compile(r"((?:[a-z+]+://)?)(?:([^/?#]*)@)?([^/?#]*)([^?#;]*)(.*)", re.DOTALL)
_SUFFIXES = re.compile(r"(\.[a-z][a-z\d]{0,4})*$")
# The SBOM is made from these, and they say nothing of sources.
_RESOLVED = re.compile(r"finalized_(cache_)?dependencies:")


def _looks_random(text: str) -> bool:
    """Words and versions are short, and seldom change between digits and the two cases."""
    change = r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=\d)|(?<=\d)(?=[A-Za-z])"
    words = re.findall(r"[A-Za-z\d]+", re.sub(_JINJA, "-", unquote(text)))
    changes = [len(re.findall(change, word)) for word in words]
    camel_case = len(re.findall(r"[a-z][A-Z]", " ".join(words)))
    return any(len(word) >= 16 for word in words) or max(changes, default=0) > 2 or camel_case > 3


def _in_path(host: str, path: str) -> Iterator[str]:
    """Yields the tokens of a URL's path. A file's name keeps its suffixes."""
    for before, part in pairwise(["", *path.split("/")]) if host not in _OPEN_HOSTS else ():
        is_file = path.endswith(part) and "." in part
        is_announced = (before == "t" or _SECRET_NAME.search(before)) and not is_file
        if "=" in re.sub(_JINJA, "", part):
            yield part.partition("=")[2]
        elif part and (is_announced or _looks_random(part)):
            yield _SUFFIXES.sub("", part) if is_file else part


def masked_url(url: str) -> str:
    """Masks each part of a URL that may hold a token."""
    scheme, user, host, path, rest = _PARTS.findall(url)[0]
    for token in _in_path(host, path):
        path = re.sub(rf"(?<=[/=]){re.escape(token)}(?![\w-])", MASK, path)
    login = f"{user if user == 'git' else MASK}@" if user else ""
    return f"{scheme}{login}{host}{path}{rest and rest[0] + MASK}"


def _sure_tokens(url: str) -> Iterator[str]:
    parts, (_, _, host, path, rest) = urlsplit(url), _PARTS.findall(url)[0]
    yield parts.password or ""
    yield from filter(_looks_random, [parts.username or "", *_in_path(host, path)])
    for key, _, value in (pair.partition("=") for pair in re.split("[?#&;]", rest)):
        if _SECRET_NAME.search(key) or _looks_random(value or key):
            yield value or key


def _spellings(token: str) -> set[str]:
    plain = unquote(token)
    return {token, plain, quote(plain), quote(plain, safe=""), quote_plus(plain)}


def _names_in_masked_parts(text: str) -> set[str]:
    """Lists the Jinja names that go into masked parts, also for sources that this job skips."""
    expressions = [
        expression
        for url in _URL.findall(text)
        for expression in re.findall(_JINJA, url)
        if expression not in masked_url(url)
    ]
    names: set[str] = set()
    while new := set(re.findall(r"\w+", " ".join(expressions))) - names:
        names |= new
        lines = re.findall(rf"(?m)\b(?:{'|'.join(new)}):(.*)", text)
        expressions = re.findall(_JINJA, "\n".join(lines))
    return names


class SourceTokens:
    def __init__(self, recipe: JobRecipe) -> None:
        sources, text = recipe.own_sources, "\n".join(recipe.files.values())
        urls = [url for s in sources for url in (*urls_of(s), s.get("git", "")) if "://" in url]
        urls += filter(None, (source.url for source in recipe.job.sources))
        self._urls = [url for url in urls if not url.startswith("file:")]
        sure = {token for url in self._urls for token in _sure_tokens(url)}

        variables = {n: os.environ[n] for n in NAMED_VARIABLE.findall(text) if n in os.environ}
        possible = {value for value in variables.values() if self._is_in_a_url(value, masked=False)}
        names = _names_in_masked_parts(text)
        for output in recipe.outputs:
            values = output.variant | output.recipe.get("context", {}) | variables
            for name, value in ((name, str(value)) for name, value in values.items()):
                if name in names or value in possible or self._is_in_a_url(value, masked=True):
                    is_sure = _SECRET_NAME.search(name) or _looks_random(value)
                    (sure if is_sure else possible).add(value)

        # A version, a hash or a commit may stand in a URL too, and is no secret.
        described = [{k: v for k, v in s.items() if k not in ("url", "git")} for s in sources]
        public = json.dumps([described, [(o.file, *o.variant) for o in recipe.outputs]])

        def spelled(tokens: set[str], shortest: int) -> list[str]:
            kept = (token for token in tokens if len(token) >= shortest and token not in public)
            return sorted({s for token in kept for s in _spellings(token)}, key=len, reverse=True)

        self._sure = spelled(sure, _SHORTEST_SURE)
        self._possible = spelled(possible | sure, _SHORTEST)
        self.for_logs = spelled(sure | possible.intersection(variables.values()), _SHORTEST_SURE)

    def _is_in_a_url(self, value: str, *, masked: bool) -> bool:
        """With `masked`, it must stand in a part of the URL that may hold a token."""
        return any(
            spelling in url and not (masked and spelling in masked_url(url))
            for url in self._urls
            for spelling in _spellings(value)
        )

    def _masked_section(self, text: str, *, is_recipe: bool) -> str:
        if _RESOLVED.match(text):
            return text
        # A recipe may also name sources that this job skips.
        if is_recipe and not text.startswith("about:"):
            text = _URL.sub(lambda match: masked_url(match[0]), text)
        for token in self._sure:
            text = text.replace(token, MASK)
        for token in self._possible if is_recipe else ():
            text = re.sub(rf"(?<![\w.-]){re.escape(token)}(?![\w:-])", MASK, text)
        return text

    def masked(self, name: str, content: bytes) -> bytes:
        """Gives the content for a file under info/."""
        is_recipe = bool(re.fullmatch(r"info/recipe/[^/]*\.ya?ml[^/]*", name))
        sections = re.split(r"(?m)^(?=\w)", content.decode(errors="surrogateescape"))
        text = "".join(self._masked_section(each, is_recipe=is_recipe) for each in sections)
        return text.encode(errors="surrogateescape")
