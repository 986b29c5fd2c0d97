"""The measurements of an unfinished run: a hidden file beside its table, with a line per case."""

import json
from contextlib import suppress
from pathlib import Path

from mcmo.base import InputError, decode, drafts_of, encode
from mcmo.cohort.cases import Key
from mcmo.cohort.extraction.measuring import Measurement, digest


class Journal:
    def __init__(self, table: Path) -> None:
        self._table = table
        self.path = table.with_name(f".{table.name}.partial")

    def read(self) -> dict[Key, Measurement]:
        """Every whole line. A kill or a power cut may have left others."""
        found = {}
        with suppress(FileNotFoundError), self.path.open("rb") as lines:
            for line in lines:
                with suppress(ValueError, TypeError):
                    checksum, entry = json.loads(line)
                    if checksum == digest(entry):
                        key, measurement = decode(tuple[Key, Measurement], entry)
                        found[key] = measurement
        return found

    def add(self, key: Key, measurement: Measurement) -> None:
        entry = encode((key, measurement))
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a", encoding="ascii") as file:
                # The line end comes first, so that it closes a line that was cut short.
                file.write(f"\n{json.dumps([digest(entry), entry])}")
        except OSError as error:
            raise InputError(f"Cannot write beside {self._table}: {error.strerror}.") from error

    def discard(self) -> None:
        """Remove the journal, and any draft of the table that a killed run left."""
        for path in [self.path, *drafts_of(self._table)]:
            path.unlink(missing_ok=True)
