"""Takes out of a recipe the conditions that come out the same for all of its builds.

It edits the text, so that each comment stays with its line, or goes with it.
"""

import ast
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from feedstock_gen.export.branch_probe import BranchProbe, Builds
from feedstock_gen.tools.yaml_text import YamlText

_SUBSTITUTION = re.compile(r"\$\{\{ *(.*?) *\}\}")
# An empty script is not the same as none, for which rattler-build runs build.sh.
_KEPT_EMPTY = ("script", "content", "then")


@dataclass(frozen=True)
class _Edit:
    start: int
    end: int
    text: str = ""


def _syntax(expression: str) -> ast.expr | None:
    """Parses Jinja as Python, which writes `and`, `or` and `if` alike. Returns None if not."""
    try:
        return ast.parse(expression, mode="eval").body
    except SyntaxError:
        return None


def _source(expression: str, node: ast.expr) -> str:
    return ast.get_source_segment(expression, node) or ""


def _is_empty(node: Node) -> bool:
    return not isinstance(node, ScalarNode) and not node.value


class _Pass:
    """Finds edits that do not overlap. What they uncover is left to the next pass."""

    def __init__(self, yaml: YamlText, probe: BranchProbe) -> None:
        self.yaml, self.text, self.probe = yaml, yaml.text, probe

    def constant(self, condition: str, builds: Builds) -> bool | None:
        holds = self.probe.where(condition)
        if holds is None or (builds & holds and builds - holds):
            return None
        return bool(builds & holds)

    def shortened(self, condition: str, builds: Builds) -> str:
        """Drops the operands of `and` and `or` that never decide."""
        tree = _syntax(condition)
        if not isinstance(tree, ast.BoolOp):
            return condition
        is_and = isinstance(tree.op, ast.And)
        kept = {}
        for operand in tree.values:
            text = _source(condition, operand)
            if self.constant(text, builds) is not is_and:
                nested = isinstance(operand, ast.BoolOp | ast.IfExp)
                kept[text] = f"({text})" if nested else text
        if len(kept) in (0, len(tree.values)):
            return condition
        return (" and " if is_and else " or ").join(kept.values() if len(kept) > 1 else kept)

    def chosen(self, match: re.Match[str], builds: Builds) -> str:
        """Replaces `${{ A if CONDITION else B }}` with the side that is always taken."""
        expression, tree = match[1], _syntax(match[1])
        if not isinstance(tree, ast.IfExp):
            return match[0]
        taken = self.constant(_source(expression, tree.test), builds)
        if taken is None:
            return match[0]
        side = tree.body if taken else tree.orelse
        value = side.value if isinstance(side, ast.Constant) else None
        # Text is written out only where YAML reads it as the same text.
        if isinstance(value, str) and re.fullmatch(r"\w[\w.*+ -]*", value):
            is_whole = match[0] == match.string
            return f'"{value}"' if is_whole else value
        return f"${{{{ {_source(expression, side)} }}}}"

    def line_end(self, node: Node) -> int:
        return self.yaml.line_end(node) + 1

    def removal(self, first: Node, last: Node) -> _Edit:
        return _Edit(self.yaml.above_comments(self.yaml.line_start(first)), self.line_end(last))

    def without(self, parent: Node, removals: Sequence[_Edit]) -> Iterator[_Edit]:
        if len(removals) < len(parent.value):
            yield from removals
        elif removals:
            empty = "[]" if isinstance(parent, SequenceNode) else "{}"
            yield _Edit(
                removals[0].start, removals[-1].end, f"{' ' * parent.start_mark.column}  {empty}\n"
            )

    def unwrapped(self, item: Node, branch: Node) -> _Edit:
        """Puts a branch in the place of its `if`."""
        start = self.yaml.line_start(item)
        dash = self.text[start : item.start_mark.index]
        if isinstance(branch, ScalarNode):
            lines = dash + self.text[branch.start_mark.index : self.line_end(branch)]
        else:
            is_list = isinstance(branch, SequenceNode)
            first = self.yaml.line_start(branch)
            body = self.text[
                self.yaml.above_comments(first) if is_list else first : self.line_end(branch)
            ]
            # A comment may be indented less than its lines, so textwrap.dedent would not do.
            depth = len(self.text[first:]) - len(self.text[first:].lstrip(" "))
            body = re.sub(rf"^ {{1,{depth}}}", "", body, flags=re.MULTILINE)
            lines = textwrap.indent(body, " " * (len(dash) - 2 if is_list else len(dash)))
            lines = lines if is_list else dash + lines[len(dash) :]
        return _Edit(start, self.line_end(item), lines)

    def in_list(self, node: Node, builds: Builds) -> Iterator[_Edit]:
        removals = []
        for item in node.value:
            parts = {k.value: v for k, v in item.value} if isinstance(item, MappingNode) else {}
            if not isinstance(test := parts.get("if"), ScalarNode):
                yield from self.edits(item, builds)
                continue
            taken = self.constant(test.value, builds)
            sides = {True: ["then"], False: ["else"], None: ["then", "else"]}[taken]
            branches = [parts[side] for side in sides if side in parts]
            if all(map(_is_empty, branches)):
                removals.append(self.removal(item, item))
            elif taken is not None:
                yield self.unwrapped(item, branches[0])
            elif not test.style and (short := self.shortened(test.value, builds)) != test.value:
                quoted = short if re.match(r"[\w(]", short) else f"({short})"
                yield _Edit(test.start_mark.index, test.end_mark.index, quoted)
            else:
                holds = self.probe.where(test.value)
                reached = (builds, builds) if holds is None else (builds & holds, builds - holds)
                for side, there in zip(("then", "else"), reached, strict=True):
                    yield from self.edits(parts[side], there) if side in parts else ()
        yield from self.without(node, removals)

    def edits(self, node: Node, builds: Builds) -> Iterator[_Edit]:
        if isinstance(node, SequenceNode):
            yield from self.in_list(node, builds)
        elif isinstance(node, MappingNode):
            removals = []
            for key, value in node.value:
                if _is_empty(value) and key.value not in _KEPT_EMPTY:
                    removals.append(self.removal(key, value))
                # The context also decides which builds are skipped, and those are not probed.
                elif key.value != "context":
                    yield from self.edits(value, builds)
            yield from self.without(node, removals)
        elif (
            isinstance(node, ScalarNode)
            and not node.style
            and "\n" not in (old := self.scalar_text(node))
        ):
            new = _SUBSTITUTION.sub(lambda match: self.chosen(match, builds), old)
            if new != old:
                yield _Edit(node.start_mark.index, node.end_mark.index, new)
                # A comment above it is about the choice that is gone.
                start = self.yaml.line_start(node)
                yield _Edit(self.yaml.above_comments(start), start)

    def scalar_text(self, node: Node) -> str:
        return self.text[node.start_mark.index : node.end_mark.index]


def without_dead_branches(recipe: str, probe: BranchProbe) -> str:
    """Takes the constant conditions out of a recipe that is in block style throughout."""
    yaml = YamlText(recipe)
    while edits := list(_Pass(yaml, probe).edits(yaml.root, probe.builds)):
        for edit in sorted(edits, key=lambda edit: edit.start, reverse=True):
            yaml = yaml.spliced(edit.start, edit.end, edit.text)
    return yaml.text
