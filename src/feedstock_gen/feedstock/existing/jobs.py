"""Turns a feedstock's variant configs into jobs, by what rattler-build's render makes of them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from feedstock_gen.feedstock import rendering
from feedstock_gen.feedstock.existing import markers
from feedstock_gen.feedstock.existing.configs import ConfigStack
from feedstock_gen.feedstock.existing.folder import FeedstockFolder
from feedstock_gen.feedstock.job import Job
from feedstock_gen.feedstock.outputs import RenderedOutput
from feedstock_gen.feedstock.variant_config import VariantConfig
from feedstock_gen.model import naming
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.naming import NO_CUDA, Variant
from feedstock_gen.model.variant_keys import CUDA_KEY, PYTHON_KEY

CHANNELS_KEY = "channel_sources"
# conda-forge's floor, for a recipe that compiles nothing and so has no `c_stdlib_version`.
_OLDEST_GLIBC = "2.17"


def cuda_of(value: object) -> str:
    """Reads a value of `cuda_compiler_version`."""
    text = str(value or NO_CUDA)
    # Some feedstocks give the patch version too, or end it with `.*`.
    try:
        return naming.cuda_version(".".join(text.split(".")[:2]))
    except ValueError as error:
        raise InputError(f"{CUDA_KEY} in the feedstock's variant config: {error}") from None


@dataclass(frozen=True)
class Candidate:
    """One call of rattler-build: a platform and a variant config that is cut down to one job."""

    feedstock: FeedstockFolder
    platform: str
    config: VariantConfig
    ci_file: str | None = None

    @cached_property
    def outputs(self) -> list[RenderedOutput]:
        """Lists the packages that it makes, of which there are none if the recipe skips it."""
        try:
            return rendering.render(self.feedstock.recipe_text, self.config, self.platform)
        except rendering.RenderError as error:
            config_name = self.ci_file or "conda-forge-pinning and its own variant config"
            if uneven := next(self.config.uneven_zips(), None):
                raise InputError(
                    f"with {config_name}, keys that are zipped do not have as many values each "
                    f"on {self.platform}: {uneven}",
                    "Give all of them in recipe/conda_build_config.yaml, and run "
                    "`conda-smithy rerender` if the feedstock has a .ci_support/.",
                ) from None
            raise InputError(
                f"rattler-build cannot render {self.feedstock.recipe_file} for {self.platform} "
                f"with {config_name}:\n  {error.message}",
                "If the recipe has gained a variant key, run `conda-smithy rerender`."
                if self.ci_file
                else "Mend the recipe, or give the key in recipe/conda_build_config.yaml.",
            ) from None

    @cached_property
    def keys(self) -> dict[str, str]:
        """Gives the variant keys that its outputs use and agree on."""
        values = defaultdict(set)
        for output in self.outputs:
            for key, value in output.variant.items():
                values[key].add(str(value))
        found = {key: each.pop() for key, each in values.items() if len(each) == 1}
        if len(self.pythons) != 1:
            found.pop(PYTHON_KEY, None)
        elif PYTHON_KEY in found:
            found[PYTHON_KEY] = self.pythons[0]
        # The render adds keys of its own, such as the platforms and each exact pin of a sibling.
        return {key: value for key, value in found.items() if key in self.config.values}

    @property
    def cuda(self) -> str:
        return cuda_of(self.keys.get(CUDA_KEY) if self.outputs else self.config.first(CUDA_KEY))

    @property
    def pythons(self) -> tuple[str, ...]:
        return tuple(
            sorted(
                {output.python for output in self.outputs if output.python}, key=naming.python_order
            )
        )

    @property
    def channel_sources(self) -> str | None:
        return str(self.config.first(CHANNELS_KEY) or "") or None

    def without_channels(self) -> "Candidate":
        return replace(self, config=self.config.without(CHANNELS_KEY))

    def for_pythons(self, wanted: Collection[str]) -> "Candidate":
        """Cuts it down to these Pythons, of which it must have at least one."""
        pins = enumerate(self.config.values[PYTHON_KEY])
        rows = [row for row, pin in pins if naming.python_of_pin(str(pin)) in wanted]
        return replace(self, config=self.config.keeping(PYTHON_KEY, rows))

    def job(self, recipe: str, variant: Variant) -> Job:
        first = self.outputs[0]
        return Job(
            recipe=recipe,
            platform=self.platform,
            variant=variant,
            release=first.version,
            origin="source",
            build_number=int(first.recipe["build"].get("number") or 0),
            pythons=self.pythons,
            gcc=self.keys.get("cxx_compiler_version") or self.keys.get("c_compiler_version", ""),
            glibc=self.keys.get("c_stdlib_version", _OLDEST_GLIBC).removesuffix(".*"),
            outputs=tuple(self.outputs),
            config_path=self.ci_file,
        )


def _config_of(stack: ConfigStack) -> VariantConfig:
    try:
        with stack.selecting():
            return rendering.read_variant_config(stack.files, stack.platform)
    except rendering.RenderError as error:
        names = " over ".join(map(str, reversed(stack.files)))
        raise InputError(f"rattler-build cannot read {names}:\n  {error.message}") from None


def cuda_of_stack(stack: ConfigStack) -> str:
    """Reads the CUDA version of a `.ci_support` file, with no render of the recipe."""
    return cuda_of(_config_of(stack).first(CUDA_KEY))


def candidates_of(feedstock: FeedstockFolder, stack: ConfigStack) -> Iterator[Candidate]:
    """Splits a stack of configs by each key that the recipe uses, but for Python."""
    last = stack.files[-1]
    ci_file = last.relative_to(feedstock.root).as_posix() if last in feedstock.ci_files else None
    whole = Candidate(feedstock, stack.platform, _config_of(stack), ci_file)
    used = {key for output in whole.outputs for key in output.variant}
    for config in whole.config.split(used):
        yield replace(whole, config=config)


def distinct(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Drops repeats, which come of a key that only other jobs use, such as a CPU build's BLAS."""
    found: list[Candidate] = []
    for each in candidates:
        if not any(
            (other.platform, other.outputs) == (each.platform, each.outputs) for other in found
        ):
            found.append(each)
    return found


def variants_of(candidates: Sequence[Candidate], axes: Sequence[str]) -> list[Variant]:
    """Names each by its CUDA, and by what tells it from the others of that platform and CUDA."""
    groups = defaultdict(list)
    for each in candidates:
        groups[each.platform, each.cuda].append(each)
    names = {
        id(each): Variant(cuda, features)
        for (_, cuda), group in groups.items()
        for each, features in zip(
            group, markers.markers_of([each.keys for each in group], axes), strict=True
        )
    }
    return [names[id(each)] for each in candidates]
