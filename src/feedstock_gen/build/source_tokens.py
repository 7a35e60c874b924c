"""Finds the tokens in a job's source URLs, and masks them in what its packages record."""

import json
import os
import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit

from feedstock_gen.build.job_recipe import JobRecipe
from feedstock_gen.build.recipe_scripts import NAMED_VARIABLE
from feedstock_gen.build.recipe_sources import urls_of

MASK = "REDACTED"
_SHORTEST = 6
_SECRET_NAME = re.compile(r"token|secret|passw|credential|auth|sig(nature)?$|key$", re.IGNORECASE)
# Eight letters and digits mixed, or sixteen of either, in a row.
_RANDOM = re.compile(r"(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{8}|[a-z\d]{16}", re.IGNORECASE)
# Their paths hold hashes and commits, and never a token.
_OPEN_HOSTS = ("github.com", "gitlab.com", "files.pythonhosted.org")
_URL = re.compile(r"""\b(?!file:)[a-z+]+://(?:\$\{\{.*?\}\}|[^\s"'<>,\]}])+""")
_PARTS = re.compile(r"(.*?://)(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(.*)", re.DOTALL)
# The SBOM is made from these, and they say nothing of sources.
_RESOLVED = re.compile(r"finalized_(cache_)?dependencies:")


def _token_folders(host: str, path: str) -> list[str]:
    if host in _OPEN_HOSTS:
        return []
    *folders, last = path.split("/")
    parts = folders if "." in last else [*folders, last]
    return [
        p
        for before, p in zip(["", *parts], parts, strict=False)
        if before == "t" or _RANDOM.search(p)
    ]


def masked_url(url: str) -> str:
    """Masks each part of a URL that may hold a token."""
    if not (match := _PARTS.fullmatch(url)):
        return url
    scheme, user, host, path, rest = match.groups()
    tokens = _token_folders(host, path)
    path = "/".join(MASK if p in tokens and "${{" not in p else p for p in path.split("/"))
    login = f"{user if user == 'git' else MASK}@" if user else ""
    return f"{scheme}{login}{host}{path}{rest and rest[0] + MASK}"


def _tokens_of(url: str) -> Iterator[str]:
    """Yields what a recipe may spell apart from the URL, as in its context."""
    parts = urlsplit(url)
    yield from (parts.password or parts.username or "", parts.query, parts.fragment)
    yield from _token_folders(parts.netloc, parts.path)
    pairs = parse_qsl(parts.query.replace("+", "%2B"))
    yield from (value for key, value in pairs if _SECRET_NAME.search(key) or _RANDOM.search(value))


def _spellings(token: str) -> set[str]:
    plain = unquote(token)
    return {token, plain, quote(plain), quote(plain, safe=""), quote_plus(plain)}


class SourceTokens:
    def __init__(self, recipe: JobRecipe) -> None:
        sources = recipe.own_sources
        urls = [url for s in sources for url in (*urls_of(s), s.get("git", "")) if "://" in url]
        urls += filter(None, (source.url for source in recipe.job.sources))
        self._urls = [url for url in urls if not url.startswith("file:")]
        found = {token for url in self._urls for token in _tokens_of(url)}

        names = NAMED_VARIABLE.findall("\n".join(recipe.files.values()))
        variables = {name: os.environ[name] for name in names if name in os.environ}
        found |= {value for value in variables.values() if self._is_in_a_url(value, masked=False)}
        for output in recipe.outputs:
            for name, value in (
                output.variant | output.recipe.get("context", {}) | variables
            ).items():
                if _SECRET_NAME.search(name) or self._is_in_a_url(str(value), masked=True):
                    found.add(str(value))

        # A version, a hash or a commit may stand in a URL too, and is no secret.
        described = [{k: v for k, v in s.items() if k not in ("url", "git")} for s in sources]
        public = json.dumps([described, [(o.file, *o.variant) for o in recipe.outputs]])
        kept = (token for token in found if len(token) >= _SHORTEST and token not in public)
        self.tokens = sorted(
            {s for token in kept for s in _spellings(token)}, key=len, reverse=True
        )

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
        for token in self.tokens:
            text = text.replace(token, MASK)
        return text

    def masked(self, name: str, content: bytes) -> bytes:
        """Gives the content for a file under info/."""
        is_recipe = bool(re.fullmatch(r"info/recipe/[^/]*\.ya?ml[^/]*", name))
        sections = re.split(r"(?m)^(?=\w)", content.decode(errors="surrogateescape"))
        text = "".join(self._masked_section(each, is_recipe=is_recipe) for each in sections)
        return text.encode(errors="surrogateescape")
