"""A picture as a matplotlib figure, and as a file's bytes."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from mcmo.report.parts import Picture

CREATOR = "MCMO Radiogenomics"
_METADATA: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": CREATOR},
    "png": {"Software": CREATOR},
}
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "mcmo",  # the same study gives the same bytes
    "text.parse_math": False,  # a column's name is not a formula
}


def draw(picture: Picture) -> Figure:
    with _style():
        figure = Figure(figsize=picture.inches)
        picture.draw(figure)
    return figure


def as_file(figure: Figure, suffix: str) -> bytes:
    buffer = io.BytesIO()
    with _style():
        figure.savefig(buffer, format=suffix, dpi=300, metadata=_METADATA[suffix])
    return buffer.getvalue()


@contextmanager
def _style() -> Iterator[None]:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the reader's fonts draw the text
        yield
