"""A channel in an S3 bucket: its settings, reading it, and indexing it."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from obstore.exceptions import AlreadyExistsError, BaseError, PreconditionError
from obstore.store import S3Store

from feedstock_gen.channels.packages import SUFFIXES
from feedstock_gen.channels.repodata import MAIN, SHARDS, SubdirIndex
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.secrets import redact

if TYPE_CHECKING:
    from obstore import PutMode

_ADDRESS = re.compile(r"s3://([a-z0-9][a-z0-9.-]+)((?:/\w[\w.+-]*)*)/?", re.ASCII)
_INDEX_ATTEMPTS = 10
_CHECK = "Check the bucket's name, S3_ENDPOINT_URL, S3_REGION and the keys."


@dataclass(frozen=True)
class Bucket:
    name: str
    folder: str
    endpoint: str
    region: str
    style: Literal["path", "virtual-host"]
    key_id: str = field(repr=False)
    secret: str = field(repr=False)
    session_token: str = field(repr=False)

    @classmethod
    def at(cls, address: str, env: Mapping[str, str]) -> "Bucket":
        """Opens a bucket with the environment's keys, so that no client goes looking for others."""

        def setting(*names: str) -> str:
            values = (env.get(f"{family}_{name}") for family in ("S3", "AWS") for name in names)
            return next(filter(None, values), "").strip()

        if not (match := _ADDRESS.fullmatch(address)):
            raise InputError("--to: expected s3://BUCKET/CHANNEL, with no keys in it")
        if not (setting("ACCESS_KEY_ID") and setting("SECRET_ACCESS_KEY")):
            raise InputError(
                f"no keys for {address}",
                "Set S3_ACCESS_KEY_ID and S3_SECRET_ACCESS_KEY, or their AWS_ namesakes.",
            )
        region, endpoint = (
            setting("REGION", "DEFAULT_REGION") or "us-east-1",
            setting("ENDPOINT_URL"),
        )
        if endpoint and not re.fullmatch(r"https?://[\w.-]+(:\d{1,5})?(/[\w./-]*)?", endpoint):
            raise InputError("S3_ENDPOINT_URL: expected http(s)://HOST or http(s)://HOST:PORT")
        # In a host's name, a bucket with a dot would not match the server's certificate.
        needs_path = endpoint or "." in match[1]
        style = setting("ADDRESSING_STYLE") or ("path" if needs_path else "virtual-host")
        return cls(
            name=match[1],
            folder=match[2].strip("/"),
            endpoint=endpoint.rstrip("/") or f"https://s3.{region}.amazonaws.com",
            region=region,
            style="path" if style == "path" else "virtual-host",
            key_id=setting("ACCESS_KEY_ID"),
            secret=setting("SECRET_ACCESS_KEY"),
            session_token=setting("SESSION_TOKEN"),
        )

    @property
    def address(self) -> str:
        return f"s3://{self.name}/{self.folder}".rstrip("/")

    @property
    def secrets(self) -> tuple[str, ...]:
        return (self.key_id, self.secret, self.session_token)

    @property
    def upload_arguments(self) -> list[str]:
        """The arguments of `rattler-build upload`."""
        return ["s3", f"--channel={self.address}"]

    @property
    def upload_environment(self) -> dict[str, str]:
        return {
            "S3_ENDPOINT_URL": self.endpoint,
            "S3_REGION": self.region,
            "S3_ADDRESSING_STYLE": self.style,
            "S3_ACCESS_KEY_ID": self.key_id,
            "S3_SECRET_ACCESS_KEY": self.secret,
        } | ({"S3_SESSION_TOKEN": self.session_token} if self.session_token else {})

    @cached_property
    def _store(self) -> S3Store:
        in_host = self.style == "virtual-host"
        return S3Store(
            self.name,
            prefix=self.folder or None,
            endpoint=self.endpoint.replace("://", f"://{self.name}." if in_host else "://"),
            region=self.region,
            virtual_hosted_style_request=in_host,
            access_key_id=self.key_id,
            secret_access_key=self.secret,
            **({"session_token": self.session_token} if self.session_token else {}),  # type: ignore[arg-type]
            client_options={"allow_http": True, "timeout": timedelta(hours=1)},
            retry_config={"max_retries": 3},
        )

    def _failure(self, doing: str, error: Exception) -> WorkError:
        cause = redact(str(error).partition("\n\n")[0], self.secrets)
        return WorkError(f"cannot {doing} {self.address}: {cause}", _CHECK)

    def read(self, path: str) -> Iterator[bytes]:
        """Raises FileNotFoundError for an object that is not there."""
        try:
            yield from map(bytes, self._store.get(path).stream())
        except FileNotFoundError as error:
            if "NoSuchBucket" in str(error):
                raise WorkError(f"there is no bucket {self.name}", _CHECK) from None
            raise
        except BaseError as error:
            raise self._failure("read", error) from None

    def _listing(self, subdir: str) -> dict[str, str | None]:
        """Gives the ETag of each object in a subdir, by its name."""
        objects = self._store.list_with_delimiter(subdir)["objects"]
        return {entry["path"].rpartition("/")[2]: entry["e_tag"] for entry in objects}

    def put_new(self, path: str, content: bytes) -> None:
        """Writes an object, unless there is one of that name."""
        try:
            with suppress(AlreadyExistsError, PreconditionError):
                self._store.put(path, content, mode="create")
        except BaseError as error:
            raise self._failure("write to", error) from None

    def _edit_once(
        self, subdir: str, edit: Callable[[SubdirIndex], None], only_if_new: bool
    ) -> None:
        etags = self._listing(subdir)
        if MAIN in etags and only_if_new:
            return
        index = SubdirIndex(
            f"{self.address}/{subdir}", etags, lambda name: b"".join(self.read(f"{subdir}/{name}"))
        )
        if MAIN not in etags:
            index.names |= {f"{MAIN}.zst", SHARDS}
        edit(index)
        for name, content in index.files().items():
            mode: PutMode = "overwrite"
            # The other forms are made from these, and are written before them.
            if name.endswith(".json"):
                etag = etags.get(name)
                mode = {"e_tag": etag} if etag else "create"
            self._store.put(f"{subdir}/{name}", content, mode=mode)

    def edit_index(
        self, subdir: str, edit: Callable[[SubdirIndex], None], *, only_if_new: bool = False
    ) -> None:
        """Edits the index as it is, and starts again if another publisher changes it meanwhile."""
        for attempts_left in reversed(range(_INDEX_ATTEMPTS)):
            try:
                return self._edit_once(subdir, edit, only_if_new)
            except (PreconditionError, AlreadyExistsError) as error:
                if not attempts_left:
                    raise self._failure("index", error) from None
            except BaseError as error:
                raise self._failure("index", error) from None

    def unindexed(self, subdir: str) -> list[str]:
        """Names the packages of a subdir that has no index yet."""
        try:
            names = self._listing(subdir)
        except BaseError as error:
            raise self._failure("read", error) from None
        packages = (name for name in names if name.endswith(SUFFIXES) and name[0] != ".")
        return [] if MAIN in names else sorted(packages)
