"""The fast way to write YAML gives the bytes of ruamel's own."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml.scalarstring import DoubleQuotedScalarString
from support import REPOSITORY

from feedstock_gen.render import round_trip
from feedstock_gen.render.plain_blocks import dump_around

PIECES = [*"ab$/_ :#-?,[]{}'\"\\&*!|>%@`1.é\n\t", "__", "true", "Null", "no", "${{ x }}", ": "]
texts = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
words = st.sampled_from(["a", "b c", "${{ d }}"])
names = words | words | texts | st.tuples(words, texts).map("".join)
scalars = names | texts.map(DoubleQuotedScalarString) | st.booleans() | st.integers() | st.none()
trees = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(names, trees, min_size=1, max_size=3))
def test_any_tree(document):
    assert dump_around(document, round_trip.emit) == round_trip.emit(document)


@pytest.mark.parametrize("recipe", ["nccl", "example"])
@pytest.mark.parametrize("comment", ["  # beside", "\n# below", "\n"])
def test_comments_on_any_line(recipe, comment):
    lines = (REPOSITORY / f"recipes/{recipe}/recipe.yaml").read_text().splitlines()
    for start in range(0, 9, 2):
        text = "\n".join(line + comment * (at % 9 == start) for at, line in enumerate(lines))
        # ruamel marks the comments that it has written, so each side gets its own document.
        fast = dump_around(round_trip.load(text), round_trip.emit)
        assert fast == round_trip.emit(round_trip.load(text))


def test_ruamel_is_spared_a_simple_block():
    document, seen = round_trip.load("a:\n  b:\n    - c\n"), []
    dump_around(document, lambda each: seen.append(each["a"]) or "")
    assert isinstance(seen[0], str)
    assert document == {"a": {"b": ["c"]}}
