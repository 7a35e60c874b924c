"""The options of the TensorRT provider: those that the user gives, and those that we add."""

import difflib
import hashlib
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from feedstock_gen.model.checks import Check
from feedstock_gen.model.versions import short
from feedstock_gen.verify.facts import at_least
from feedstock_gen.verify.models.options import check_profiles
from feedstock_gen.verify.models.precision import overflows
from feedstock_gen.verify.models.prediction import FP16, Model, Prediction, is_on
from feedstock_gen.verify.models.sizes import PROFILE_OPTIONS
from feedstock_gen.verify.results import listing, printable, shortened

CPU, CUDA, TENSORRT = (f"{name}ExecutionProvider" for name in ("CPU", "CUDA", "Tensorrt"))
CONTEXT_FILE = "trt_ep_context_file_path"
_CONVERT = (
    "for fp16, convert the model with AutoCast, which keeps in fp32 what would overflow: "
    "python -m modelopt.onnx.autocast --onnx_path MODEL --keep_io_types "
    "(from nvidia-modelopt[onnx])"
)


class Settings:
    """What a program should give the provider for this model and release."""

    def __init__(self, model: Model, found: Prediction) -> None:
        self.model, self.found, self.given = model, found, model.options
        self.ignores_precision = found.parser.is_from(
            model.tables.changes.precision_options_ignored
        )
        self.overflows = list(overflows(model.graph)) if model.graph else []
        if model.graph:
            check_profiles(self.given, model.graph)

    def _runtime_has(self, option: str) -> bool:
        return at_least(self.found.runtime, self.model.tables.option_since.get(option, "0"))

    @cached_property
    def _no_profiles(self) -> str | None:
        if not self.found.is_whole_with_options:
            return "they would have to name the inputs of each engine"
        if not self._runtime_has(PROFILE_OPTIONS[0]):
            return f"ONNX Runtime {self.found.runtime} has none"
        return self.model.sizes.obstacle()

    @property
    def profiles(self) -> dict[str, str]:
        if own := {name: self.given[name] for name in PROFILE_OPTIONS if name in self.given}:
            return own
        return {} if self._no_profiles else self.model.sizes.profiles()

    @property
    def _has_one_engine(self) -> bool:
        """Only such an engine can stand in for the model, as a context model."""
        is_built_once = self.profiles or not self.model.sizes.spans
        has_obstacle = self.model.sizes.obstacle() is not None
        return self.found.is_whole_with_options and bool(is_built_once) and not has_obstacle

    def _cache_folder(self, options: Mapping[str, str]) -> str:
        """ONNX Runtime would reuse the engine of a model with other weights, or other options."""
        digest = hashlib.sha256(f"{self.model.file.hashes} {sorted(options.items())}".encode())
        return f"trt-cache-{digest.hexdigest()[:12]}"

    def options(self, **more: str) -> dict[str, str]:
        options = dict.fromkeys(self.found.needed_options, "True") | self.profiles
        options |= self.given | more
        added = {}
        if is_on(options.get(FP16)) and not self.ignores_precision:
            added = {each.option: "True" for each in self.overflows if each.option}
        folder = options.get("trt_engine_cache_path") or self._cache_folder(added | options)
        for cache in ("engine", "timing"):
            added |= {f"trt_{cache}_cache_enable": "True", f"trt_{cache}_cache_path": folder}
        # A context model demands that the engines' folder lie beside it, which the user's may not.
        has_own_cache = any(re.search("_cache_|_ep_context_", name) for name in self.given)
        if self._has_one_engine and not has_own_cache:
            added |= {"trt_dump_ep_context_model": "True", CONTEXT_FILE: f"{folder}.onnx"}
        return {name: value for name, value in added.items() if self._runtime_has(name)} | options

    def providers(self) -> list[Any]:
        return [[TENSORRT, self.options()], [CUDA, {}], [CPU, {}]]

    def _precision_lines(self) -> Iterator[tuple[bool, str]]:
        found = self.found
        eleven = f"TensorRT {short(self.model.tables.changes.precision_options_ignored, 1)}"
        ignored = f"{eleven} ignores it, and computes in the model's own types"
        for option in found.precisions:
            if option in found.needed_options:
                yield False, f"{option}=True is needed; {eleven} ignores it"
            else:
                yield False, f"{option} is not needed; {ignored}"
        is_asked = is_on(self.given.get(FP16))
        is_offered = FP16 not in found.precisions and found.is_whole_with_options
        if self.ignores_precision:
            if is_offered or (is_asked and FP16 not in found.precisions):
                yield from ((is_asked, f"{FP16}: {ignored}"), (False, _CONVERT))
            return
        if is_offered:
            yield False, f"{FP16}=True may be faster, and is less exact; {eleven} ignores it"
            if not self.overflows:
                yield False, "it has none of the patterns that are known to overflow in fp16"
        for each in self.overflows if is_offered or is_asked else ():
            is_added = self.model.is_deployed and each.option not in self.given
            if each.option and is_asked and (is_added or is_on(self.given.get(each.option))):
                yield False, f"{each.option}=True keeps {each.what} from overflow"
            else:
                yield is_asked, f"in fp16, {each.what} may overflow: {each.remedy}"

    def _profile_lines(self) -> Iterator[tuple[bool, str]]:
        sizes = self.model.sizes
        if not sizes.spans or self.given.keys() & set(PROFILE_OPTIONS):
            return
        if self._no_profiles:
            text = f"a new input size builds a new engine; no profiles: {self._no_profiles}"
            yield bool(sizes.given or sizes.bad_guess), text
            return
        spans = listing((f"{shortened(name)}={span}" for name, span in sizes.spans.items()), most=4)
        yield False, f"one engine serves these profiles, which --shape sets: {spans}"
        if sizes.misfit:
            yield True, f"the model may not take all those sizes: {sizes.misfit}"

    def _lines(self) -> Iterator[tuple[bool, str]]:
        """Yields each line, after whether it is a warning."""
        known = self.model.tables.options
        for name in (name for name in self.given if name not in known):
            near = "".join(f" (near {n})" for n in difflib.get_close_matches(name, known, 1, 0.8))
            text = f"{shortened(name)}{near} is unknown"
            yield True, f"{text}; an ONNX Runtime that lacks it drops TensorRT"
        for name in (name for name in self.given if not self._runtime_has(name)):
            yield True, f"ONNX Runtime {self.found.runtime} lacks {name}, and would drop TensorRT"
        yield from self._precision_lines()
        if not self.found.loads_with_options:
            yield False, "none would make it whole"
            return
        yield from self._profile_lines()
        text = "the engine and timing caches spare every later start the build"
        if self.model.is_deployed:
            yield False, f"{text}; they go to {self.options()['trt_engine_cache_path']}"
        else:
            yield False, f"{text}; --save-options FILE writes all this"

    def check(self) -> Check:
        lines = list(self._lines())
        detail = printable("\n".join(text for _, text in lines))
        if any(refusal.kind == "option" for refusal in self.found.refusals):
            return Check("model options", "failed", detail)
        return Check("model options", "warning" if any(w for w, _ in lines) else "passed", detail)
