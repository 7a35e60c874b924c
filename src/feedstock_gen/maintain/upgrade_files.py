"""Decides what becomes of each file that `init` handed out.

Three texts decide it: the one that was handed out, the user's, and the one that would be today.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from feedstock_gen.generate.write.generated import Change
from feedstock_gen.maintain.starter import OPTIONAL_FILES, bytes_of, recipe_of, text_of
from feedstock_gen.tools.git import merged

Action = Literal["added", "refreshed", "merged", "removed", "kept", "not merged"]


@dataclass(frozen=True)
class Versions:
    path: str
    base: str | None
    yours: str | None
    new: str | None
    is_catalog: bool = False
    """A catalog is no longer handed out. `new` is the one that ships with feedstock-gen."""

    @property
    def is_edited(self) -> bool:
        return self.yours not in (self.base, self.new)


@dataclass(frozen=True)
class Decision:
    path: str
    action: Action | None
    text: str | None
    """What the file will hold, or None if it will be absent."""
    base: str | None
    """What the next upgrade takes as handed out."""
    note: str = ""
    diff: str = ""


def _not_merged(file: Versions, note: str) -> Decision:
    # The base stays, so that the next upgrade shows the diff again.
    diff = "".join(Change(file.path, file.base or file.yours, file.new).diff())
    return Decision(file.path, "not merged", file.yours, file.base, note, diff)


def _decide(file: Versions) -> Decision:
    path, base, yours, new = file.path, file.base, file.yours, file.new
    if file.is_catalog and (yours is None or not file.is_edited):
        note = "this catalog now ships with feedstock-gen"
        return Decision(path, None if yours is None else "removed", None, None, note)
    if yours == new or base == new:
        return Decision(path, None, yours, new)
    if yours == base:
        action: Action = "added" if base is None else "removed" if new is None else "refreshed"
        return Decision(path, action, new, new)
    if yours is None:
        return Decision(path, None, None, new)  # the user has deleted it
    if new is None:
        return Decision(path, "kept", yours, None, "you edited it, and feedstock-gen dropped it")
    if base is None:
        if path in OPTIONAL_FILES:
            return Decision(path, None, yours, None)
        return _not_merged(file, "feedstock-gen now has a file of this name too")
    if (both := merged(bytes_of(base), bytes_of(yours), bytes_of(new))) is None:
        return _not_merged(file, "your edit and the new version touch the same lines")
    return Decision(path, None if text_of(both) == yours else "merged", text_of(both), new)


def _keep_what_is_named(decisions: dict[str, Decision], files: Mapping[str, Versions]) -> None:
    # An edited script may still call a file that today's recipe does without.
    waiting = [d for d in decisions.values() if d.text not in (None, files[d.path].new)]
    while waiting:
        user = waiting.pop()
        for path, decision in decisions.items():
            is_near = recipe_of(path) is not None and recipe_of(path) == recipe_of(user.path)
            is_named = PurePosixPath(path).name in (user.text or "")
            if decision.action == "removed" and is_near and is_named:
                file = files[path]
                note = f"feedstock-gen dropped it, but {user.path} names it"
                decisions[path] = Decision(path, "kept", file.yours, file.base, note)
                waiting.append(decisions[path])


def decide(
    files: Collection[Versions], *, keep: Collection[str] = (), cautious: bool = False
) -> list[Decision]:
    """Decides each file. One in `keep` stays as it is, and counts as up to date from now on.

    With `cautious`, no edited file is merged, and a recipe that has one is left whole.
    """

    def unit(path: str) -> str:
        return recipe_of(path) or path

    edited = {unit(file.path) for file in files if file.is_edited}
    decisions = {}
    for file in files:
        decision = _decide(file)
        if file.path in keep:
            decision = Decision(file.path, None, file.yours, file.new)
        elif cautious and unit(file.path) in edited and decision.text != file.yours:
            decision = _not_merged(file, "with this change the project would not load")
        decisions[file.path] = decision
    _keep_what_is_named(decisions, {file.path: file for file in files})
    return list(decisions.values())
