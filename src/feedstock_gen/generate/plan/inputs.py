"""Which files a job is made from."""

from collections.abc import Iterable

from feedstock_gen.feedstock.job import WHEEL, JobSource
from feedstock_gen.gpu.libraries import serving
from feedstock_gen.model.sources import Source, Wheels


def job_source(name: str, source: Source, release: str, size: int | None = None) -> JobSource:
    url, file = source.address(release), source.file_name(release)
    return JobSource(name, file, source.sha256, url, source.index, size=size, note=source.note)


def _wheel_source(wheels: Wheels, file: str, python: str | None) -> JobSource:
    return JobSource(
        name=WHEEL,
        file=file,
        sha256=(wheels.files[file],),
        url=wheels.url and f"{wheels.url.rstrip('/')}/{file}",
        index=None if wheels.url else wheels.project,
        python=python,
        size=wheels.bytes,
    )


def wheels_for(
    sets: Iterable[Wheels], platform: str, cuda: str, pythons: Iterable[str] = ()
) -> dict[str | None, tuple[JobSource, str | None]]:
    """Returns each Python's wheel with the glibc that it needs; under None, that for any.

    An abi3 wheel is listed for its own Python, and for each later one of `pythons`.
    """
    found: dict[str | None, tuple[JobSource, str | None]] = {}
    for wheels in serving(sets, platform, cuda):
        for file, tags in wheels.files_for(platform):
            served: list[str | None] = [None]
            if tags.python and not wheels.any_python:
                served = [tags.python, *filter(tags.serves, pythons)]
            for python in served:
                found.setdefault(python, (_wheel_source(wheels, file, python), tags.glibc))
    return found
