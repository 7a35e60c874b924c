"""Has rattler-build render a recipe.in.yaml before there is a plan to generate the rest from.

A preview holds the person's recipe and the generated context. What the generator adds later
(sources, variables for the script, pins between outputs) decides no name, skip or requirement.
"""

import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from feedstock_gen.feedstock import rendering
from feedstock_gen.feedstock.outputs import RenderedOutput
from feedstock_gen.feedstock.variant_config import VariantConfig
from feedstock_gen.generate import recipe_document
from feedstock_gen.model.errors import Problem, ProjectError
from feedstock_gen.model.variant_keys import Zipped
from feedstock_gen.tools import round_trip

# A key of `about` that no recipe computes. It says which output a rendered package came from.
_POSITION = "license_family"
_VARIABLE_WITHOUT_DEFAULT = re.compile(r"""(\benv\.get\(\s*(["'])\w+\2)\s*\)""")
# What these hold can make an output use a variant key, but decides nothing else in a plan.
_ASIDE = ("tests", "about", "extra", "source", "script")


def _texts(node: Any) -> Iterator[str]:
    return (str(each) for each in round_trip.nodes(node) if not isinstance(each, dict | list))


def _deciding_expressions(node: Any) -> Iterator[str]:
    """Yields the Jinja on which a name, a skip or a requirement can depend."""
    if isinstance(node, dict):
        for key, value in node.items():
            if key in ("if", "skip", "context"):
                yield from _texts(value)
            elif key not in _ASIDE:
                yield from _deciding_expressions(value)
    elif isinstance(node, list):
        for item in node:
            yield from _deciding_expressions(item)
    elif "{{" in str(node):
        yield str(node)[str(node).index("{{") :]


def _words(texts: Iterable[str]) -> set[str]:
    """Gives every word that could name a variant key, in which `-` and `.` are spelled `_`."""
    text = " ".join(texts)
    names = (re.sub(r"[.-]", "_", name) for name in re.findall(r"[\w.-]+", text))
    return {*re.findall(r"\w+", text), *names}


def _reached(context: Mapping[str, Any], words: set[str]) -> dict[str, Any]:
    """Gives the context keys that `words` lead to, and adds the words of those to `words`."""
    reached = []
    for key in reversed(list(context)):
        if key in words:
            reached.append(key)
            words |= _words(_texts(context[key]))
    return {key: context[key] for key in reversed(reached)}


def _node(value: Any, representer: Any) -> Node:
    if isinstance(value, dict):
        pairs = [(_node(k, representer), _node(v, representer)) for k, v in value.items()]
        return MappingNode("tag:yaml.org,2002:map", pairs)
    if isinstance(value, list):
        return SequenceNode("tag:yaml.org,2002:seq", [_node(item, representer) for item in value])
    scalar = representer.represent_data(value)
    text = str(value if isinstance(value, str) else scalar.value)
    # A variable that only the build has, such as a token, must not stop the planning.
    text = _VARIABLE_WITHOUT_DEFAULT.sub(r'\1, default="0")', text)
    return ScalarNode(str(scalar.tag), text, style='"' if scalar.style else None)


def _text_of(document: CommentedMap) -> str:
    """Writes with the emitter in C, which drops comments but is many times faster."""
    stream = io.StringIO()
    YAML(typ="safe").serialize(_node(document, round_trip.representer()), stream)
    return stream.getvalue()


@dataclass(frozen=True, kw_only=True)
class Preview:
    file: str
    template: str
    text: str
    words: frozenset[str]
    """Its words, among which are all the variant keys that it names."""
    deciding: frozenset[str]
    """The words of its Jinja, but for that in tests, scripts, sources and descriptions."""
    own_strings: frozenset[int] = frozenset()
    """The positions of the outputs that have a build string of their own."""
    _rendered: dict[str, list[RenderedOutput]] = field(default_factory=dict)

    def _located(self, error: rendering.RenderError) -> ProjectError:
        # The library gives no line, but it quotes what it stumbled over.
        quoted = re.findall(r"\$\{\{.*\}\}", error.message)
        quoted += sorted(re.findall(r"'([^']+)'", error.message), key=len, reverse=True)
        places = [at for text in quoted if (at := self.template.find(text)) >= 0] or [0]
        line = self.template.count("\n", 0, places[0]) + 1
        cause = f"rattler-build: {' '.join(error.message.split())}"
        return ProjectError([Problem(self.file, line, cause)])

    def render(
        self, groups: Iterable[Zipped], platform: str, axis_keys: Collection[str] = ()
    ) -> list[RenderedOutput]:
        """Gives the packages of a variant config.

        Configs that differ only in those `axis_keys` which decide nothing share one render.
        """
        values: dict[str, list[Any]] = {}
        zip_keys = []
        for rows in filter(None, groups):
            values |= {key: [row[key] for row in rows] for key in rows[0]}
            zip_keys += [list(rows[0])] if len(rows[0]) > 1 else []
        ignored = set(axis_keys) - self.deciding
        key = repr((platform, [item for item in values.items() if item[0] not in ignored]))
        if key not in self._rendered:
            config = VariantConfig(values, zip_keys)
            try:
                self._rendered[key] = rendering.render(
                    self.text, config, platform, build_platform=platform
                )
            except rendering.RenderError as error:
                raise self._located(error) from None
        return self._rendered[key]


def position_of(rendered: RenderedOutput) -> int:
    """Says which of the recipe's package outputs made this package, counting from 0."""
    return int(rendered.recipe["about"][_POSITION])


@lru_cache(maxsize=64)
def of_recipe(template: str, file: str, context: tuple[tuple[str, str], ...]) -> Preview:
    """Previews a whole recipe under the generated `context`."""
    document = recipe_document.load(template, file)
    recipe_document.as_multi_output(document)
    shared_string = document.get("build", {}).pop("string", None)
    own_strings = []
    for position, output in enumerate(recipe_document.package_outputs(document)):
        output["about"] = {**output.get("about", {}), _POSITION: f"{position}"}
        build = output.get("build", {})
        if string := build.get("string", shared_string):
            # In a build string, rattler-build takes `build_number` from here, not from the context.
            output["build"] = {**build, "string": string, "number": "${{ build_number }}"}
            own_strings.append(position)
    generated = dict(context)
    words, deciding = _words(_texts(document)), _words(_deciding_expressions(document))
    _reached(generated, deciding)
    own = {key: value for key, value in document.get("context", {}).items() if key not in generated}
    document["context"] = _reached(generated, words) | own
    return Preview(
        file=file,
        template=template,
        text=_text_of(document),
        words=frozenset(words),
        deciding=frozenset(deciding),
        own_strings=frozenset(own_strings),
    )


def of_name(template: str, file: str, name: str, context: Mapping[str, str]) -> Preview:
    """Previews a package with nothing but one of the recipe's names, and the context for that."""
    own = recipe_document.load(template, file).get("context", {})
    words = _words([name])
    document = CommentedMap(
        context=_reached({**context, **{k: v for k, v in own.items() if k not in context}}, words),
        recipe={"name": "any"},
        outputs=[{"package": {"name": name, "version": "0"}}],
    )
    return Preview(
        file=file,
        template=template,
        text=_text_of(document),
        words=frozenset(words),
        deciding=frozenset(words),
    )
