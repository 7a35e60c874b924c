"""A variant config as plain data, which can be cut down to one job and written out again."""

import itertools
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from feedstock_gen.model.variant_keys import CUDA_KEY, PYTHON_KEY, Value


@dataclass(frozen=True)
class VariantConfig:
    """The values of each variant key, and the groups of keys that vary together."""

    values: Mapping[str, Sequence[Value]]
    zip_keys: Sequence[Sequence[str]] = ()

    def first(self, key: str) -> Value | None:
        return next(iter(self.values.get(key, ())), None)

    def zipped_with(self, key: str) -> list[str]:
        """Lists the keys whose values go row by row with those of `key`, itself among them."""
        group = next((group for group in self.zip_keys if key in group), [key])
        return [each for each in group if each in self.values]

    def uneven_zips(self) -> Iterator[str]:
        """Describes each group of zipped keys that do not have as many values each."""
        for group in self.zip_keys:
            counts = {key: len(self.values[key]) for key in group if key in self.values}
            if len(set(counts.values())) > 1:
                yield ", ".join(f"{key} has {count}" for key, count in counts.items())

    def keeping(self, key: str, rows: Sequence[int]) -> "VariantConfig":
        """Keeps only these rows of `key`, and of the keys that are zipped with it."""
        cut = {each: [self.values[each][row] for row in rows] for each in self.zipped_with(key)}
        return replace(self, values={**self.values, **cut})

    def without(self, key: str) -> "VariantConfig":
        zips = [[each for each in group if each != key] for group in self.zip_keys]
        kept = {each: values for each, values in self.values.items() if each != key}
        return VariantConfig(kept, [group for group in zips if len(group) > 1])

    def _choices(self, group: Sequence[str], used: Collection[str]) -> list[list[int]]:
        """Gathers the rows of zipped keys by the job that each belongs to."""
        telling = [key for key in group if key in used]
        if PYTHON_KEY in group:
            # A job builds all its Pythons, each with whatever is zipped to it.
            telling = [key for key in telling if key == CUDA_KEY]
        rows: dict[tuple[Value, ...], list[int]] = {}
        for row in range(len(self.values[group[0]])):
            rows.setdefault(tuple(self.values[key][row] for key in telling), []).append(row)
        return list(rows.values())

    def split(self, used: Collection[str]) -> Iterator["VariantConfig"]:
        """Yields one config for each combination of the `used` keys' values, Python aside."""
        groups = dict.fromkeys(tuple(self.zipped_with(key)) for key in self.values if key in used)
        for combination in itertools.product(*(self._choices(group, used) for group in groups)):
            config = self
            for group, rows in zip(groups, combination, strict=True):
                config = config.keeping(group[0], rows)
            yield config

    def text(self) -> str:
        """Writes a conda_build_config.yaml. A JSON list is YAML too, and keeps its types."""
        lines = [f"{key}: {json.dumps(list(self.values[key]))}" for key in sorted(self.values)]
        if self.zip_keys:
            lines.append(f"zip_keys: {json.dumps([list(group) for group in self.zip_keys])}")
        return "".join(f"{line}\n" for line in lines or ["{}"])
