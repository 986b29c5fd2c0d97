"""What nnU-Net's dataset.json says of the files beside it."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mcmo.imaging import NO_KIDNEY, named_like_kidney, named_like_tumour


@dataclass(frozen=True)
class Description:
    ct_channel: str
    """The four digits that end a CT's name."""
    labels: dict[str, set[str]]
    """Each name's label values. A region has several."""

    def tumour(self, segment: str | None) -> str | None:
        """The value of the label named `segment`, or else of the one tumour."""
        found = [values for values in self._named(segment, named_like_tumour).values() if len(values) == 1]
        return min(found[0]) if len(found) == 1 else None

    def kidney(self, wanted: str | None) -> str | None:
        """The values of the label with this name, or else of the kidneys, less any masses within them."""
        kidneys = self._named(wanted, named_like_kidney)
        if not kidneys:
            return NO_KIDNEY if self.labels and not wanted else None
        whole = set().union(*kidneys.values())
        within = [values for name, values in self.labels.items() if name not in kidneys and values < whole]
        return ",".join(sorted(whole.difference(*within))) or NO_KIDNEY

    def _named(self, wanted: str | None, otherwise: Callable[[str], bool]) -> dict[str, set[str]]:
        fits = (lambda name: name.casefold() == wanted.casefold()) if wanted else otherwise
        return {name: values for name, values in self.labels.items() if fits(name)}


def read_description(path: Path) -> Description:
    """Without the file, label values must be chosen by number."""
    parts = {}
    with suppress(OSError, ValueError, AttributeError):
        parts = {key: part for key, part in json.loads(path.read_bytes()).items() if isinstance(part, dict)}
    channels = parts.get("channel_names") or parts.get("modality") or {}
    channel = next((key for key, name in channels.items() if name == "CT"), "0")
    labels = {}
    for key, entry in parts.get("labels", {}).items():
        name, values = (str(entry), key) if key.isdigit() else (key, entry)  # nnU-Net 1 and 2 swap the two
        labels[name] = set(map(str, values if isinstance(values, list) else [values]))
    return Description(channel.zfill(4), labels)
