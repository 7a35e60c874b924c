"""Runs a staged package's tests: all that this machine and the channels allow."""

import io
import json
import re
import tarfile
from contextlib import suppress
from pathlib import Path

from rattler.package_streaming import extract

from feedstock_gen.build import emulation, rattler, suppliers
from feedstock_gen.build.log import BuildLog, NetworkDown
from feedstock_gen.build.workspace import Workspace
from feedstock_gen.channels import indexing, installer, package_cache, solver
from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.feedstock.outputs import RecipeTest, RenderedOutput
from feedstock_gen.model.checks import Check
from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.versions import spec_name
from feedstock_gen.tools import machine
from feedstock_gen.tools.files import remove_tree


def _write_placeholder(channel: Path, spec: str) -> None:
    """Writes an empty package that lets an environment solve without the real one."""
    bounds = re.findall(r"\d+(?:\.\d+)*", spec.partition(" ")[2])
    versions = [*bounds, *(f"{bound}.1" for bound in bounds), "0"]
    version = next((v for v in versions if solver.accepts(spec, v)), "0")
    name = spec_name(spec)
    index = {"name": name, "version": version, "build": "placeholder", "build_number": 0}
    members = {
        "info/index.json": index | {"subdir": "noarch", "noarch": "generic", "depends": []},
        "info/paths.json": {"paths": [], "paths_version": 1},
    }
    (channel / "noarch").mkdir(parents=True, exist_ok=True)
    with tarfile.open(channel / "noarch" / f"{name}-{version}-placeholder.tar.bz2", "w:bz2") as tar:
        for path, content in members.items():
            data, info = json.dumps(content).encode(), tarfile.TarInfo(path)
            info.size = len(data)
            tar.addfile(info, io.BytesIO(data))


def _number_in_package(output: RenderedOutput, index: int) -> int:
    # The package does not carry its contents tests, so they have no number in it.
    return sum(test.needs_environment for test in output.tests[:index])


class PackageTester:
    def __init__(self, workspace: Workspace, log: BuildLog) -> None:
        self.workspace, self.job, self.log = workspace, workspace.job, log
        self.solver = workspace.session.solver.with_first(workspace.channel)
        self.solutions: dict[tuple[str, ...], solver.Solution] = {}

    def _call(
        self, output: RenderedOutput, what: str, index: int | None, placeholders: list[Path]
    ) -> None:
        package = PackageFile.read(self.workspace.channel / output.file)
        failure = f"{output.file_name} failed its {what}, and was not put into the channel"
        channels = [*(folder.as_uri() for folder in placeholders), *self.solver.channels]
        with package_cache.guarding(self._unpack(package)):
            rattler.test(self.workspace, self.log, failure, package, channels, index)

    def _unpack(self, package: PackageFile) -> set[Path]:
        """Unpacks the tests' packages where `verify` and `--install` will find them too.

        rattler-build takes them from there, but throws away what it has to unpack itself.
        """
        channel, entries = self.workspace.channel.as_uri(), set[Path]()
        spec = solver.exact_spec(channel, package.name, package.version, package.build)
        own = self.solver.strict_offers([channel], [spec], self.job.platform)
        for solution in self.solutions.values():
            records = [*own, *(r for r in solution.records if r.name.normalized != package.name)]
            with suppress(WorkError):  # the test meets the same trouble, and reports it
                installer.unpack(records, self.workspace.root)
            entries.update(filter(None, map(installer.in_cache, records)))
        return entries

    def _solve_tests(self, output: RenderedOutput, depends: list[str]) -> None:
        """Lets each test's environment have the packages that our solver gives it."""
        workspace, platform = self.workspace, self.job.platform
        self.solutions = {
            needs: workspace.session.solve(self.job, [*depends, *needs], platform, self.solver)
            for needs in {test.requirements for test in output.tests if test.needs_environment}
        }
        records = [record for each in self.solutions.values() for record in each.records]
        missed = workspace.access.missed(self.solver, self.solver.channels, records, platform)
        workspace.access.lend(missed, workspace.recipe.outputs, workspace.channel)

    def _run(self, output: RenderedOutput, index: int, placeholders: list[Path]) -> str:
        """Runs one test. Returns why it could not, or nothing if it passed."""
        name, start = output.tests[index].name, self.log.file.tell()
        self.log.reporter.step(f"testing {output.file_name}: {name}")
        try:
            self._call(output, f"test `{name}`", _number_in_package(output, index), placeholders)
        except WorkError as error:
            # The library does not say why it could not make a test's environment.
            if (
                cause := self.solutions[output.tests[index].requirements].cause
            ) and not placeholders:
                raise WorkError(f"{error.message}\n{cause}", error.hint) from None
            raise
        with self.log.path.open("rb") as said:
            said.seek(start)
            # rattler-build only warns of this, and counts the test as passed.
            if any(b"Downstream test could not run" in line for line in said):
                return f"that package cannot be installed beside {output.name} from these channels"
        return ""

    def _run_all(self, output: RenderedOutput) -> None:
        """Runs all tests in one call, since each call unpacks the dependencies anew."""
        self.log.reporter.step(f"testing {output.file_name}")
        try:
            self._call(output, "tests", None, [])
        except NetworkDown:
            raise
        except WorkError:
            # One at a time, the test that fails can be named.
            for index, test in enumerate(output.tests):
                if test.needs_environment:
                    self._run(output, index, [])
            raise

    def _emulate(self, output: RenderedOutput, index: int, placeholders: list[Path]) -> str:
        """Runs one test under qemu. Returns why it could not, or nothing if it passed."""
        workspace, job, reporter = self.workspace, self.job, self.log.reporter
        package, name = workspace.channel / output.file, output.tests[index].name
        unpacked, prefix = workspace.root / "unpacked" / package.name, workspace.root / "emulated"
        if not unpacked.exists():
            remove_tree(unpacked.parent)
            extract(package, unpacked)
        test = emulation.read_tests(unpacked)[_number_in_package(output, index)]
        if test.obstacle:
            return test.obstacle
        try:
            emulator = emulation.Emulator.find(job.glibc, workspace.options.cache, reporter.note)
            cuda = job.variant.cuda if job.variant.has_cuda else None
            ours = f"{workspace.channel.as_uri()}::{output.name} =={output.version} {output.build}"
            records = self.solver.with_first(*placeholders).solve(
                [ours, *test.requirements],
                job.platform,
                solver.virtual_packages(emulator.glibc, cuda),
            )
        except solver.Unsolvable as error:
            return error.summary
        reporter.step(f"testing {package.name} under qemu: {name}")
        emulator.install(records, prefix)
        self.log.run(
            f"{package.name} failed its test `{name}` under qemu, and was not put into the channel",
            emulator.command(test, prefix),
            {"FEEDSTOCK_WORK_FOLDER": str(workspace.root)},
            workspace.root,
        )
        return ""

    def _emulated_check(
        self, output: RenderedOutput, index: int, placeholders: list[Path], missing: list[str]
    ) -> Check:
        name, without = output.tests[index].name, f"without {', '.join(missing)}"
        try:
            obstacle = self._emulate(output, index, placeholders)
        except WorkError:
            if not missing:
                raise
            obstacle = f"it fails under qemu {without}, which no channel has for this platform"
        if obstacle:
            return Check(name, "skipped", obstacle)
        return Check(name, "passed", f"under qemu, {without}" if missing else "under qemu")

    def run(self, output: RenderedOutput) -> tuple[Check, ...]:
        """Raises if a test fails. A test that cannot run here is skipped, with the reason."""
        session, platform = self.workspace.session, self.job.platform
        depends = list(PackageFile.read(self.workspace.channel / output.file).depends)
        solution = session.solve(self.job, depends, platform, self.solver)
        missing = {spec_name(spec): spec for spec in solution.missing}
        is_native = platform == machine.host_platform()
        if is_native:
            self._solve_tests(output, depends)
        # Only a call of its own tells whether a downstream test ran.
        if (
            is_native
            and not solution.cause
            and sum(test.needs_environment for test in output.tests) > 1
            and not any("downstream" in test for test in output.recipe["tests"])
        ):
            self._run_all(output)
            return tuple(Check(test.name, "passed") for test in output.tests)

        def needs(test: RecipeTest) -> set[str]:
            return {spec_name(spec) for spec in test.requirements} & missing.keys()

        # A dependency that some test names is one that the others can do without.
        dispensable = set().union(*map(needs, output.tests))
        placeholders, blocked = [], solution.cause
        # qemu has no GPU, so there each test is tried without the libraries that are not to be had.
        emulated = emulation.can_emulate(platform)
        if missing and (emulated or dispensable == missing.keys()):
            placeholders, blocked = [self.workspace.root / "placeholders"], solution.conflict
            for spec in missing.values():
                _write_placeholder(placeholders[0], spec)
            indexing.index(placeholders[0])
        remedy = suppliers.remedy(session.project, self.job, solution.missing)
        results = []
        for index, test in enumerate(output.tests):
            if not test.needs_environment:
                # rattler-build checks the contents as it packages, and stops if they are wrong.
                results.append(Check(test.name, "passed"))
            elif blocked or needs(test):
                results.append(
                    Check(test.name, "skipped", blocked or solution.cause, remedy=remedy)
                )
            elif emulated:
                results.append(self._emulated_check(output, index, placeholders, list(missing)))
            elif not is_native:
                results.append(Check(test.name, "skipped", f"this machine cannot run {platform}"))
            elif why_not := self._run(output, index, placeholders):
                results.append(Check(test.name, "skipped", why_not))
            else:
                detail = f"without {', '.join(missing)}" if missing else ""
                results.append(Check(test.name, "passed", detail))
        return tuple(results)
