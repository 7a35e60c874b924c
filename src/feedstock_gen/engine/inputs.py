"""Which files a job is made from."""

from collections.abc import Iterable

from feedstock_gen.engine.findings import cuda_in
from feedstock_gen.model.plan import JobSource
from feedstock_gen.model.sources import Source, Wheels, wheel_tags

WHEEL = "wheel"


def job_source(name: str, source: Source, release: str, size: int | None = None) -> JobSource:
    url, file = source.address(release), source.file_name(release)
    return JobSource(name, file, source.sha256, url, source.index, size=size, note=source.note)


def wheels_for(
    sets: Iterable[Wheels], platform: str, cuda: str
) -> dict[str | None, tuple[JobSource, str | None]]:
    """Each Python's wheel and the glibc that it needs; under None, the wheel for any Python."""
    found: dict[str | None, tuple[JobSource, str | None]] = {}
    for wheels in (wheels for wheels in sets if cuda_in(cuda, wheels.cuda)):
        for file, sha256 in wheels.files.items():
            if (tags := wheel_tags(file)) and tags.platform == platform:
                python = None if wheels.any_python else tags.python
                source = JobSource(WHEEL, file, (sha256,), index=wheels.project, python=python)
                found.setdefault(python, (source, tags.glibc))
    return found
