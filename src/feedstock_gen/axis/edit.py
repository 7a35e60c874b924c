"""Gives each output its share of a new axis, and says what is left to the maintainer."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from feedstock_gen.axis import contents, roles
from feedstock_gen.axis.builds import Build, Draft, Renderer
from feedstock_gen.axis.flags import Flags
from feedstock_gen.axis.gate import Gate
from feedstock_gen.axis.markers import Marking
from feedstock_gen.axis.outputs import Output
from feedstock_gen.axis.request import Request
from feedstock_gen.feedstock.project import Project
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.variants import Addition
from feedstock_gen.model.versions import spec_name
from feedstock_gen.tools.yaml_text import YamlText


@dataclass(frozen=True)
class Edit:
    project: Project
    request: Request
    addition: Addition
    gate: Gate
    renderer: Renderer
    all_outputs: Sequence[Output]
    following: set[str]
    """The packages that are built for each CUDA. The others get nothing."""

    @cached_property
    def _outputs(self) -> list[Output]:
        return [output for output in self.all_outputs if output.packages & self.following]

    @cached_property
    def _compiling(self) -> list[Output]:
        return roles.compiling(self._outputs, self.gate)

    @cached_property
    def _host(self) -> tuple[str, ...]:
        return self.request.host_with(self.addition)

    @cached_property
    def _flags(self) -> Flags:
        feedstock = self.renderer.feedstock
        packages = {name for output in self.all_outputs for name in output.packages}
        makers = {maker.name for name in packages for maker in self.project.makers_of(name)}
        recipe, folder = YamlText(feedstock.recipe_text), feedstock.root.name
        own = [recipe.scalar(("recipe", "name")), recipe.scalar(("extra", "feedstock-name"))]
        names = {*packages, *makers, *filter(None, own), folder, folder.removesuffix("-feedstock")}
        flags = self.request.flags_with(self.addition, names)
        return Flags(gate=self.gate, flags=flags, feedstock=feedstock)

    @cached_property
    def _holders(self) -> dict[str, list[Output]]:
        """Gives each library that the axis promises, with the outputs that hold it."""
        promised = contents.promised_libraries(self.project, self.gate.axis, self.following)
        packing = roles.packing(self._outputs, self._compiling)
        return {file: roles.holders(file, packing, names) for file, names in promised.items()}

    @cached_property
    def _with_host(self) -> list[Output]:
        """Lists those that compile, and those that link and decline a staging's run exports."""
        linking = [output for outputs in self._holders.values() for output in outputs]
        linking = linking or roles.lowest(roles.packing(self._outputs, self._compiling))
        return [
            output
            for output in self._outputs
            if output in self._compiling
            or (output in linking and output.inheritance.get("inherit_run_exports") is False)
        ]

    def _libraries_of(self, output: Output) -> list[str]:
        return sorted(file for file, outputs in self._holders.items() if output in outputs)

    def applied(self, draft: Draft) -> Draft:
        marked = [output for output in self._outputs if not output.is_staging]
        axes = list(self.project.variants.axes)
        draft = Marking(gate=self.gate, axes=axes, renderer=self.renderer).marked(draft, marked)
        recipe = contents.with_lower_priority(
            draft.recipe, self.gate, marked, are_all=self._outputs == self.all_outputs
        )
        for output in self._with_host if self._host else ():
            recipe = contents.with_host(recipe, output, self._host)
        for output in filter(self._libraries_of, marked):
            recipe = contents.with_test(recipe, output, self._libraries_of(output))
        draft = draft.with_recipe(recipe)
        for output in roles.configuring(self._compiling) if self._flags.flags else ():
            if not output.script:
                raise InputError(
                    f"{output.name} has no script to hand {self.gate.axis}'s CMake flags to",
                    "Name its script under `build.script`; a package among `outputs` does not run "
                    "build.sh unasked.",
                )
            draft = self._flags.added(draft, output, output.script)
        return draft

    def missing_in(self, new_builds: Sequence[Build]) -> Iterator[str]:
        """Yields each requirement and test that was written, and that the render does not show."""
        for build in new_builds:
            tests = json.dumps(build.recipe.get("tests", []))
            for output in (each for each in self._outputs if build.name in each.packages):
                wanted = set(map(spec_name, self._host)) if output in self._with_host else set()
                if missing := sorted(wanted - build.named_in("host")):
                    yield f"{build} would lack {', '.join(missing)} in host"
                for library in (each for each in self._libraries_of(output) if each not in tests):
                    yield f"{build} would lack a test for {library}"

    def warnings(self, plain: Sequence[Build]) -> Iterator[str]:
        axis, flag = self.gate.axis, self.gate.flag
        if having := sorted({b.name for b in plain if self._host and set(self._host) <= b.host}):
            yield (
                f"every CUDA build of {', '.join(having)} has {', '.join(self._host)} in host "
                "already. Remove that entry if only the new build should have it."
            )
        for output in roles.configuring(self._compiling):
            yield from self._flags.clashes(output.script) if output.script else ()
        if not self._flags.flags:
            known = ", ".join(self.addition.cmake_args)
            yield (
                f"no CMake flags turn {axis} on in this feedstock"
                + (f": the axis has cmake_args only for {known}" if known else "")
                + ". If it needs some, run add-axis with --cmake-arg on the unchanged feedstock."
            )
        if not self._holders:
            yield f"add a test under `if: {flag}` that fails without {axis}; none is known."
        for library, outputs in self._holders.items():
            yield from self._warnings_about(library, outputs)

    def _warnings_about(self, library: str, holders: Sequence[Output]) -> Iterator[str]:
        if not holders:
            yield (
                f"no output's `build.files` takes {library}. Add it there, with a test under "
                f"`if: {self.gate.flag}`."
            )
        stem = library.removeprefix("lib").partition(".")[0]
        for_cuda = stem.replace(self.gate.axis, "cuda")
        for script in filter(None, (output.script for output in (*self._compiling, *holders))):
            if for_cuda in script.code and stem not in script.code:
                yield f"{script.name} names {for_cuda}. See that it installs {library} too."
