"""Hands an axis's CMake flags to the script of an output that compiles."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from feedstock_gen.axis.builds import Draft
from feedstock_gen.axis.gate import Gate
from feedstock_gen.axis.outputs import Output
from feedstock_gen.axis.scripts import Script
from feedstock_gen.feedstock.existing.folder import FeedstockFolder
from feedstock_gen.model.errors import InputError, ProjectError

# {variable} holds the flags where the axis is on, and is not set elsewhere. Only bash is sure to
# get it with the real prefix in place of `$PREFIX`.
_TAKE_VARIABLE = {
    "bash": 'export CMAKE_ARGS="${{CMAKE_ARGS:-}}${{{variable}:+ ${variable}}}"',
    "nu": "$env.CMAKE_ARGS = ([$env.CMAKE_ARGS? $env.{variable}?] | compact --empty "
    "| str join ' ' | str replace --all '$PREFIX' $env.PREFIX)",
    "python": 'os.environ["CMAKE_ARGS"] += " " + os.path.expandvars(os.getenv("{variable}", ""))',
}
_APPEND = 'export CMAKE_ARGS="${{CMAKE_ARGS:-}} {flags}"'
# rattler-build gives a script each variant key as a variable, but its 0.63 not a staging script.
_ASK_KEY = {
    "bash": f'if [[ "${{{{{{key}}:-}}}}" == true ]]; then {_APPEND}; fi',
    "nu": "if $env.{key}? == 'true' {{ $env.CMAKE_ARGS = $'($env.CMAKE_ARGS?) {flags}' }}",
    "python": 'if os.getenv("{key}") == "true": os.environ["CMAKE_ARGS"] += f" {flags}"',
}
_PREFIX = {"bash": "$PREFIX", "nu": "($env.PREFIX)", "python": "{os.environ['PREFIX']}"}
# What opens a script: comments up to an empty line, its #! line, and the shell's options.
_OPENING = re.compile(r"(?:(?:#.*\n)*(?:#!.*|set [-+][\w +-]*(?:#.*)?\r?|[ \t]*)\n)*")


@dataclass(frozen=True, kw_only=True)
class Flags:
    gate: Gate
    flags: tuple[str, ...]
    feedstock: FeedstockFolder

    @property
    def _variable(self) -> str:
        return f"{self.gate.axis.upper()}_CMAKE_ARGS"

    def added(self, draft: Draft, output: Output, script: Script) -> Draft:
        """Writes the flags into the recipe, and the line that passes them on into the script."""
        recipe, path = draft.recipe, output.place_of(draft.recipe, "script")
        flags = " ".join(self.flags)
        if not script.file and script.language == "bash" and not _obstacle(output, script):
            path = (*path, "content") if recipe.has((*path, "content")) else path
            line = _APPEND.format(flags=flags)
            if recipe.scalar((*path, 0, "then")) != line:  # outputs can share a script
                recipe = recipe.with_first_item(path, output.only(line))
            return draft.with_recipe(recipe)

        language = script.language if script.language in _PREFIX else "bash"
        if (
            script.file
            and recipe.has(path)
            and not (recipe.is_mapping(path) or recipe.scalar(path))
        ):
            # A list that picks a file can have no `env`, so the line holds the flags.
            if output.is_staging:
                raise InputError(
                    f"recipe/recipe.yaml:{recipe.line(path)}: a staging script gets the flags "
                    "through `env`, which a list of files cannot have",
                    "Write it as `script: {file: NAME}`. With no ending, NAME stands for NAME.sh "
                    "and NAME.bat.",
                )
            flags = flags.replace("$PREFIX", _PREFIX[language])
            line = _ASK_KEY[language].format(key=self.gate.variant_key, flags=flags)
        else:
            if recipe.has(path) and not recipe.is_mapping(path):
                recipe = recipe.nested(path, "file" if script.file else "content")
            value = f'${{{{ "{flags}" if {output.condition} }}}}'
            recipe = recipe.with_value((*path, "env", self._variable), value)
            line = _TAKE_VARIABLE[language].format(variable=self._variable)
        return self._with_line(draft.with_recipe(recipe), output, script, line)

    def _text_to_edit(self, script: Script) -> str | None:
        file, root = script.file, self.feedstock.root
        if not (file and script.language in ("bash", "nu") and file.resolve().is_relative_to(root)):
            return None
        try:
            return self.feedstock.text_of(file)
        except ProjectError:
            return None

    def _with_line(self, draft: Draft, output: Output, script: Script, line: str) -> Draft:
        obstacle, text = _obstacle(output, script), self._text_to_edit(script)
        if script.file and text and not obstacle:
            text = draft.scripts.get(script.file, text)  # outputs can share a script
            start = opening.end() if (opening := _OPENING.match(text)) else 0
            edited = text if line in text else f"{text[:start]}{line}\n{text[start:]}"
            return replace(draft, scripts={**draft.scripts, script.file: edited})
        place = script.name
        if script.language not in _PREFIX:
            place += f" (this is bash; translate it to {script.language})"
        step = f"Add this line to {place}, before it runs CMake:\n  {line}"
        return replace(draft, by_hand=(*draft.by_hand, f"{step}\n{obstacle}".rstrip()))

    def clashes(self, script: Script) -> Iterator[str]:
        """Warns of each variable that the script sets too."""
        for variable in re.findall(r"(?:^| )-D ?(\w+)", " ".join(self.flags)):
            if script.sets(variable):
                yield (
                    f"{script.name} sets {variable} itself, and CMake takes the "
                    "last value. See that CMAKE_ARGS comes after it."
                )


def _obstacle(output: Output, script: Script) -> str:
    """Says why a line at the start of the script might not reach CMake."""
    if script.resets_cmake_args:
        return "It must stand below the line that sets CMAKE_ARGS anew."
    if not (script.reads_cmake_args or output.requires("host", "scikit-build")):
        return "That script does not name CMAKE_ARGS, so see that it hands the variable to CMake."
    return ""
