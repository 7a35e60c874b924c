"""The keys and values of a variant config."""

from collections.abc import Mapping, Sequence

OFF = "None"
CUDA_KEY = "cuda_compiler_version"
PYTHON_KEY = "python"
COMPILED_KEY = "compiled_parts"
# A job's plan decides these, beside the keys of its axes, so `pins` cannot.
PLANNED_KEYS = {
    CUDA_KEY: "`cuda` in variants/",
    "cuda_compiler": "`toolkits` in variants/",
    "c_compiler_version": "`gcc` in variants/",
    "cxx_compiler_version": "`gcc` in variants/",
    "c_stdlib_version": "`glibc` in variants/",
    "python": "`python` in variants/",
    "is_python_min": "the pin of python_min",
    "gpu_archs": "--arch",
    "package_version": "`default_release`",
    "package_origin": "`origin`",
    "target_platform": "`platforms` in variants/",
    "build_platform": "the machine that builds",
    "channel_sources": "`channels` in variants/",
    "channel_targets": "`ci.publish_to` in variants/",
}

Value = str | bool | int | float
Row = dict[str, Value]
Zipped = Sequence[Mapping[str, Value]]
"""Keys that vary together, with one row for each of their combinations."""
