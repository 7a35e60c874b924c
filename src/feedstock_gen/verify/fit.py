"""Whether a package runs on a machine, judged from its binaries and the catalog."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from feedstock_gen.channels.metapackage import is_metapackage
from feedstock_gen.channels.solver import accepts
from feedstock_gen.feedstock.project import Project
from feedstock_gen.gpu import arm
from feedstock_gen.gpu.findings import Findings
from feedstock_gen.gpu.libraries import check_archs, oldest_driver
from feedstock_gen.gpu.toolkit import cuda_of_ptx, toolkit_limit
from feedstock_gen.model.checks import Check
from feedstock_gen.model.machines import CUDA_ARCH, Gpu, Machine, code_for
from feedstock_gen.model.versions import major, short, version_key
from feedstock_gen.verify import tensorrt
from feedstock_gen.verify.architectures import describe, kernel_libraries
from feedstock_gen.verify.claims import Build, lower_bound
from feedstock_gen.verify.package import base_name
from feedstock_gen.verify.results import listing, not_applicable, printable

NAME = "runs on"
SERVED = "gpus"


@dataclass
class _Fit:
    project: Project
    build: Build
    machine: Machine
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    drivers: list[str] = field(default_factory=list)
    """The oldest driver that each of its parts accepts."""

    def demand_driver(self, oldest: str | None, what: str) -> None:
        self.drivers += filter(None, [oldest])
        if not self.machine.has_driver(oldest):
            self.faults.append(f"{what} needs driver {oldest}, and it has {self.machine.driver}")

    def judge_ptx(self, cuda: str) -> None:
        limit = toolkit_limit(self.project.variants, cuda, "ptx_driver")
        self.demand_driver(limit.value if limit else None, f"the PTX of CUDA {cuda}")
        # A driver for the package's own CUDA reads the PTX of every earlier major version.
        if (limit is None or limit.is_assumed) and major(cuda) >= self.build.cuda_major:
            self.warnings.append("which driver first compiles its PTX is unknown")

    def judge_code(self, gpu: Gpu) -> None:
        package, claims = self.build.whole, self.build.claims
        holders = {path: elf for path, elf in package.elves.items() if elf.has_gpu_code}
        # With no promise the largest holder decides, since a small one may be for one GPU alone.
        largest = sorted(holders, key=lambda path: package.members[path].size)[-1:]
        essential = kernel_libraries(package, claims) or largest
        for path, elf in holders.items():
            # NVIDIA's libraries for Arm servers serve an Orin with their code for 8.0 and 8.6.
            is_nvidias = claims.known.family_of(base_name(path)) is not None
            judged = gpu.model_copy(update={"jetson": False}) if is_nvidias else gpu
            code = code_for(judged, elf.machine_code, elf.ptx)
            if code is None:
                text = f"{base_name(path)} has no code for {gpu.capability} ({describe([elf])})"
                if path in essential:
                    self.faults.append(text)
                elif elf.ptx or len(elf.machine_code) > 1:
                    self.warnings.append(text)
            elif path in essential and code.kind == "PTX":
                self.notes.append(f"{code}, which the driver compiles at the first run")
                self.judge_ptx(cuda_of_ptx(elf.ptx_isa[code.arch]))
            elif path in essential:
                self.notes.append(str(code))

    def judge_tensorrt(self, gpu: Gpu) -> None:
        library = self.project.variants.libraries.get(tensorrt.AXIS)
        found = tensorrt.declared(self.project, self.build)
        if not (library and found):
            return
        if found.is_assumed:
            self.warnings.append("which TensorRT release it will run with is unknown")
            return
        title = f"{library.title} {short(found.version)}"
        findings = Findings()
        check_archs(library, found.version, [gpu.arch], findings)
        self.faults += (reason.removesuffix(".") for _, reason in findings.unmet)
        self.notes.append(f"{title} serves it")
        driver = oldest_driver(library, found.version)
        self.demand_driver(driver.value if driver else None, title)

    def _toolkit_faults(self, gpu: Gpu, cuda: str) -> Iterator[str]:
        package = self.build.whole
        is_tegra = arm.asks_for_tegra(package.index.depends)
        cudas = [cuda]
        if not self.build.claims.markers.cuda_version:
            # A package such as cuDNN installs with every CUDA of a major version.
            pins = package.depends.get("cuda-version", ())
            toolkits = self.project.variants.toolkits
            cudas += [each for each in toolkits if pins and all(accepts(p, each) for p in pins)]
        causes = [arm.mismatch(self.project.variants, [gpu], each, is_tegra) for each in cudas]
        if all(causes):
            yield f"it {causes[0]}"

    def judge_platform(self) -> None:
        package, machine = self.build.whole, self.machine
        # A compute capability alone says nothing of the processor.
        is_card = any(gpu.title for gpu in machine.gpus)
        platform = machine.platform or ("linux-64" if is_card else package.index.subdir)
        if package.index.subdir not in (platform, "noarch"):
            self.faults.append(f"it is for {package.index.subdir}, and that machine is {platform}")
        floors = (lower_bound([spec]) for spec in package.depends.get("__glibc", ()))
        glibc = max(filter(None, floors), key=version_key, default=None)
        if not machine.has_glibc(glibc):
            self.faults.append(f"it needs glibc {glibc}, and that machine has {machine.glibc}")
        self.faults += (
            f"{base_name(path)} asks for an executable stack, which glibc {machine.glibc} refuses"
            for path, elf in package.elves.items()
            if elf.executable_stack and machine.refuses_executable_stack
        )

    def judge_declared_gpus(self) -> None:
        package, arch = self.build.whole, self.machine.cuda_arch
        needed = package.depends.get(CUDA_ARCH, [])
        for spec in (*needed, *package.constrains.get(CUDA_ARCH, ())):
            if not accepts(spec, arch) if arch else spec in needed:
                self.faults.append(f"it asks for {spec}, and that machine has {arch or 'no GPU'}")

    def judge(self) -> "_Fit":
        claims = self.build.claims
        self.judge_platform()
        self.judge_declared_gpus()
        if not claims.uses_gpu:
            self.warnings += ["it runs on the CPU alone, and leaves the GPU idle"] * bool(
                self.machine.gpus
            )
            return self
        if not self.machine.gpus:
            (self.faults if claims.for_gpu else self.warnings).append("that machine has no GPU")
        if limit := claims.cuda and toolkit_limit(self.project.variants, claims.cuda, "min_driver"):
            self.demand_driver(limit.value, f"CUDA {claims.cuda}")
        elif self.machine.driver:
            self.warnings.append("which driver it needs is unknown")
        # TensorRT keeps its kernels in a file for each GPU, so the catalog speaks for it.
        is_tensorrt = any(each.feedstock.library == tensorrt.AXIS for each in claims.recipes)
        for gpu in self.machine.gpus:
            if not is_tensorrt:
                self.judge_code(gpu)
            self.judge_tensorrt(gpu)
            self.faults += self._toolkit_faults(gpu, claims.cuda) if claims.cuda else ()
        return self


def faults_on(project: Project, build: Build, machine: Machine) -> list[str]:
    """Says why a package cannot run on a machine."""
    return _Fit(project, build, machine).judge().faults


def check_machine(project: Project, build: Build, machine: Machine) -> Check:
    fit = _Fit(project, build, machine).judge()
    if fit.faults:
        return Check(NAME, "failed", f"not on {machine.name}: " + listing(fit.faults, "\n", 6))
    if build.claims.unsettled:
        return build.claims.left_open(NAME)
    if fit.drivers:
        fit.notes.append(f"it needs driver {max(fit.drivers, key=version_key)} or later")
    said = f"{machine.name}: {listing(fit.notes, '; ') or 'it needs only the platform'}"
    lines = filter(None, (said, listing(fit.warnings, "\n", 4)))
    return Check(NAME, "warning" if fit.warnings else "passed", printable("\n".join(lines)))


def check_served(project: Project, build: Build) -> Check:
    """Names the common GPUs that a package serves, and those that it does not."""
    if build.claims.unsettled and build.claims.uses_gpu:
        return build.claims.left_open(SERVED)
    package = build.whole
    has_code = any(elf.has_gpu_code for elf in package.elves.values())
    is_route = is_metapackage(package.index.name, package.index.version)
    if is_route or not (has_code or tensorrt.declared(project, build)):
        return not_applicable(SERVED, "it holds no GPU code")
    served: list[str] = []
    others: list[str] = []
    for name in dict.fromkeys(build.claims.known.common_gpus):
        gpu = project.variants.gpus.get(name)
        if gpu and (gpu.platform or "linux-64") == package.index.subdir:
            machine = Machine(name=name, gpus=(gpu,), platform=gpu.platform, driver=gpu.driver)
            (others if faults_on(project, build, machine) else served).append(name)
    if not (served or others):
        return not_applicable(SERVED, "the catalog has no GPU for its platform")
    lacking = f"; not {', '.join(others)}" if others else ""
    if not served:
        return Check(SERVED, "warning", f"serves no common GPU{lacking}")
    return Check(SERVED, "passed", f"serves {', '.join(served)}{lacking}")
