"""Records stored as versioned JSON files that show when they are damaged or edited."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from mcmo.base.errors import InputError
from mcmo.base.files import StrPath, write_text
from mcmo.base.outputs import FileKind, check_output
from mcmo.base.records import decode, encode

T = TypeVar("T")

LARGEST_FILE_BYTES = 256 * 2**20


Migration = Callable[[dict[str, Any]], dict[str, Any]]
"""From the content of one format version to that of the next, as plain JSON values."""


@dataclass(frozen=True)
class DocumentFormat(Generic[T]):
    name: str
    version: int
    record_type: type[T]
    migrations: tuple[Migration, ...] = ()
    """One for each earlier version, oldest first."""

    @property
    def kind(self) -> FileKind:
        return FileKind(
            f"an mcmo {self.name} file", rf'(?s)\s*\{{.*"format"\s*:\s*"mcmo {self.name}"'.encode()
        )

    def write(self, path: StrPath, record: T) -> None:
        check_output(path, kind=self.kind)
        content = encode(record)
        header = {"format": f"mcmo {self.name}", "format_version": self.version, "sha256": checksum(content)}
        write_text(path, json.dumps(header | {"content": content}, separators=(",", ":")) + "\n")

    def read(self, path: StrPath) -> T:
        return self.read_with_checksum(path)[0]

    def read_with_checksum(self, path: StrPath) -> tuple[T, str]:
        """The record in today's form, and the checksum that its file carries."""
        document = self._parse(Path(path))
        if not isinstance(document, dict) or document.get("format") != f"mcmo {self.name}":
            raise InputError(f"{path} is not an mcmo {self.name} file. Choose one that training wrote.")
        version, content = document.get("format_version"), document.get("content")
        if isinstance(version, int) and version > self.version:
            raise InputError(
                f"{path} has format version {version}, from a newer release. This one reads up to version "
                f"{self.version}. Update MCMORadiogenomics."
            )
        try:
            if document.get("sha256") != checksum(content):
                raise ValueError("its checksum does not match")
            return decode(self.record_type, self._migrated(content, version)), document["sha256"]
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
            raise self.damaged(path, error) from error

    def _migrated(self, content: Any, version: Any) -> Any:
        if not isinstance(version, int) or version < 1:
            raise ValueError("it has no format version")
        for migrate in self.migrations[version - 1 :]:
            content = migrate(content)
        return content

    def damaged(self, path: StrPath, cause: Exception) -> InputError:
        return InputError(f"{path} has been edited or damaged ({cause}). Use the original {self.name} file.")

    def _parse(self, path: Path) -> Any:
        try:
            if path.stat().st_size > LARGEST_FILE_BYTES:
                raise ValueError(f"it is over {LARGEST_FILE_BYTES >> 20} MB")
            return json.loads(path.read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read the {self.name} file {path}: {error.strerror}.") from error
        except (RecursionError, ValueError) as error:
            raise InputError(
                f"{path} is cut short, or is not an mcmo {self.name} file ({error}). "
                "Choose one that training wrote."
            ) from error


def checksum(content: Any) -> str:
    """The SHA-256 of JSON values, whatever the layout and key order of their file."""
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
