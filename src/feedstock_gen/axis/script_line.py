"""Writes the line that a build script must gain, in the script's own language."""

from pathlib import Path

from feedstock_gen.axis.contents import Contents
from feedstock_gen.axis.outputs import Output
from feedstock_gen.tools.yaml_text import YamlText

# {variable} holds the flags where the axis is on, and is not set elsewhere. rattler-build hands
# over the text `$PREFIX` as it is, so the line puts the real prefix in.
_TAKE_FLAGS = {
    "bash": 'export CMAKE_ARGS="$CMAKE_ARGS ${{{variable}:+${{{variable}//\\$PREFIX/$PREFIX}}}}"',
    "nu": "$env.CMAKE_ARGS = ([$env.CMAKE_ARGS? $env.{variable}?] | compact --empty "
    "| str join ' ' | str replace --all '$PREFIX' $env.PREFIX)",
    "python": 'os.environ["CMAKE_ARGS"] += " " + os.path.expandvars(os.getenv("{variable}", ""))',
}
# rattler-build gives a script each variant key as a variable.
_ASK_KEY = {
    "bash": 'if [[ "${{{key}:-}}" == true ]]; then export CMAKE_ARGS="$CMAKE_ARGS {flags}"; fi',
    "nu": "if $env.{key}? == 'true' {{ $env.CMAKE_ARGS += $' {flags}' }}",
    "python": 'if os.getenv("{key}") == "true": os.environ["CMAKE_ARGS"] += f" {flags}"',
}
_PREFIX = {"bash": "$PREFIX", "nu": "($env.PREFIX)", "python": "{os.environ['PREFIX']}"}


def example_flag(axis: str) -> str:
    return f"-DUSE_{axis.upper()}=ON"


def script_line(output: Output, contents: Contents, recipe: YamlText) -> tuple[str, str]:
    """Gives the place of an output's script, to name to the user, and the line for it."""
    script, gate = contents.script_of(output), contents.gate
    if "content" in script:
        place = f"the script of {min(output.packages)} in recipe/recipe.yaml"
    else:
        file = Path(script.get("file", "build"))
        place = f"recipe/{file}" + ("" if file.suffix else ".sh")
    language = script.get("interpreter", "bash").replace("nushell", "nu")
    if language not in _TAKE_FLAGS:
        place, language = f"{place} (this is bash; translate it to {language})", "bash"
    if recipe.has(contents.flags_path(recipe, output)):
        return place, _TAKE_FLAGS[language].format(variable=contents.flags_variable)
    flags = " ".join(contents.flags_for(output.packages)) or example_flag(gate.axis)
    return place, _ASK_KEY[language].format(
        key=gate.variant_key, flags=flags.replace("$PREFIX", _PREFIX[language])
    )
