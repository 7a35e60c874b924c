"""The `ci:` key of `variants/`: where the jobs run, and where their packages go."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from feedstock_gen.model.feedstock import Amount, Condition
from feedstock_gen.model.fields import Data, Many, Name, channel_name, matching
from feedstock_gen.model.secrets import redact

_STANDARD_LABEL = re.compile(r"ubuntu-(latest|\d\d\.04(-arm)?)")
# GitHub promises 14 GB, and the SDKs take 24 more: the median of a survey of 6,000 jobs
# (github.com/opendatahub-io/notebooks/issues/3965). Most runners have far more.
_STANDARD_FREED_DISK_GB = 38


def _without_credentials(text: str) -> str:
    # SSH's user name is no secret.
    public = text.replace("ssh://git@", "ssh://")
    if redact(public) != public:
        raise ValueError("this is written into the workflow, so it may hold no password or token")
    return text


def _requirement(text: str) -> str:
    if not text.isprintable() or not re.fullmatch(r"[^-\s$`\"'\\{}][^$`\"'\\{}]{0,499}", text):
        raise ValueError(
            "expected what `pip install` takes (a requirement, an address or a path), "
            "without $ ` \" ' \\ { }"
        )
    return _without_credentials(text)


def _remote_channel(text: str) -> str:
    if not re.fullmatch(r"(?!file:)[a-z0-9]+://[!-~]+", channel_name(text)):
        raise ValueError("expected an address such as s3://bucket/channel")
    return _without_credentials(text)


Label = Annotated[str, matching(r"\w[\w.=/-]*", "a runner label (letters, digits, . _ = / -)")]
Branch = Annotated[str, matching(r"[\w*][\w.*/-]*", "a branch (letters, digits, . _ * / -)")]


class Runner(Condition):
    """Describes a kind of machine and the jobs that it takes. The defaults are GitHub's."""

    recipes: Many[Name] = ()
    label: Annotated[Many[Label], Field(min_length=1)]
    """With several, the runner must have them all."""
    cores: Annotated[int, Field(gt=0)] = 4
    memory_gb: Amount = 16
    disk_gb: Amount = 14
    freed_disk_gb: Amount | None = None
    """What a runner that GitHub hosts has free once the workflow has removed its SDKs."""
    hours: Annotated[float, Field(ge=1, le=120)] = 6

    @property
    def is_standard(self) -> bool:
        """Tells whether it is one of the runners that GitHub gives every repository."""
        return bool(_STANDARD_LABEL.fullmatch(" ".join(self.label)))

    @property
    def most_disk_gb(self) -> float:
        freed = self.freed_disk_gb or (_STANDARD_FREED_DISK_GB if self.is_standard else 0)
        return max(self.disk_gb, freed)

    def in_private_repository(self) -> "Runner":
        """Returns the smaller machine that GitHub gives a private repository under this label."""
        smaller = {"cores": min(self.cores, 2), "memory_gb": min(self.memory_gb, 8)}
        return self.model_copy(update=smaller) if self.is_standard else self


HOSTED_RUNNERS = (
    Runner(platform=("linux-64",), label=("ubuntu-24.04",)),
    Runner(platform=("linux-aarch64",), label=("ubuntu-24.04-arm",)),
)


class Ci(Data):
    install: Annotated[str, AfterValidator(_requirement)] = "."
    """The pip requirement from which each job installs feedstock-gen."""
    branches: Annotated[Many[Branch], Field(min_length=1)] = ("main",)
    """A push to one of these builds the whole matrix."""
    runners: Many[Runner] = ()
    """A job takes the last that holds for it, or else a standard hosted runner."""
    gpu_runners: Many[Runner] = ()
    """A CUDA job for which one holds has its packages tested there."""
    light_runner: Annotated[Many[Label], Field(min_length=1)] = ("ubuntu-24.04",)
    """For the jobs that compile nothing: plan, merge and publish."""
    accept_license: Many[Name] = ()
    """The recipes whose license you accept for CI."""
    public_artifacts: bool = False
    """Whether a public repository may build those recipes, though anyone can download artifacts."""
    publish_to: Annotated[str, AfterValidator(_remote_channel)] | None = None
    """Where a tag publishes. If left out, the repository's variable PUBLISH_TO says."""
    trusted_publishing: bool = False
    """Publishes to prefix.dev with GitHub's identity in place of a token, and attests each file."""
    publish_licensed: bool = False
    """Whether that channel may have the packages of recipes with `needs_license`."""

    @field_validator("trusted_publishing")
    @classmethod
    def _only_on_prefix(cls, trusted: bool, info: ValidationInfo) -> bool:
        channel = info.data.get("publish_to")
        if trusted and channel and not re.match(r"prefix|https://[^/]*prefix", channel):
            raise ValueError(f"only a channel on prefix.dev has this, and publish_to is {channel}")
        return trusted
