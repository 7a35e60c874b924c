"""Makes one call of py-rattler-build, in a process that can be ended with all that it starts."""

import json
import os
import sys
import warnings
from typing import Any

import rattler_build
from rattler_build.progress import LogEvent, SimpleProgressCallback


def _shortened(message: str) -> str:
    """Leaves out how to run a failed script by hand, since its folder is about to be removed."""
    return message.partition("\nScript execution failed")[0]


class _PlainLog(SimpleProgressCallback):
    def on_log(self, event: LogEvent) -> None:
        print(_shortened(event.message), flush=True)


def _build(options: dict[str, Any]) -> str | None:
    # The library shows nothing of a build, so bash.sh sends each script's output here.
    os.dup2(sys.stdout.fileno(), 9)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        rattler_build.build_recipes(**options)
    return None


def _test(options: dict[str, Any]) -> str | None:
    package = rattler_build.Package.from_file(options.pop("package"))
    options["progress_callback"] = _PlainLog()
    results = [package.run_test(**options)] if "index" in options else package.run_tests(**options)
    return next((result.output[-1] for result in results if not result.success), None)


if __name__ == "__main__":
    call = json.loads(os.environ.pop("FEEDSTOCK_GEN_CALL"))
    os.environ.update(call["env"])
    try:
        failure = {"build": _build, "test": _test}[call["action"]](call["options"])
    except rattler_build.RattlerBuildError as error:
        failure = str(error)
    sys.exit(failure and f"Error: {_shortened(failure)}")
