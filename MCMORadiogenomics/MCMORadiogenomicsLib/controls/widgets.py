"""Labels, lists and layouts."""

from __future__ import annotations

import html
from collections.abc import Callable, Sequence

import ctk
import qt

from mcmo.base import with_option_names
from mcmo.study import flag_of

controlNames: dict[str, str] = {}
"""How messages name the control for each of the engine's options. Forms enter their own captions."""


class Part:
    """What owns a widget. PythonQt's classes cannot safely be subclassed."""

    widget: qt.QWidget


def _worded(message: str) -> str:
    return with_option_names(message, lambda keyword: controlNames.get(keyword) or flag_of(keyword))


def setToolTip(widget: qt.QWidget, text: str) -> None:
    """Qt guesses whether a tooltip is HTML. Escaping settles it, and makes long tips wrap."""
    widget.toolTip = f"<p>{html.escape(_worded(text), quote=False)}</p>"


def label(text: str = "", *, bold: bool = False) -> qt.QLabel:
    widget = qt.QLabel()
    widget.textFormat = qt.Qt.PlainText
    widget.text = _worded(text)
    widget.wordWrap = True
    widget.minimumWidth = 1  # or one long word would widen Slicer's side panel
    widget.setTextInteractionFlags(qt.Qt.TextSelectableByMouse)
    if bold:
        font = widget.font
        font.setBold(True)
        widget.setFont(font)
    return widget


def setText(widget: qt.QLabel, text: str) -> None:
    """A label with nothing to say takes no room."""
    widget.text = _worded(text)
    widget.visible = bool(text)


def row(*parts: Part | qt.QWidget) -> qt.QWidget:
    return _laidOut(qt.QHBoxLayout, parts)


def column(*parts: Part | qt.QWidget) -> qt.QWidget:
    return _laidOut(qt.QVBoxLayout, parts)


def _laidOut(layoutClass: type[qt.QBoxLayout], parts: Sequence[Part | qt.QWidget]) -> qt.QWidget:
    holder = qt.QWidget()
    layout = layoutClass(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    for part in parts:
        layout.addWidget(part.widget if isinstance(part, Part) else part)
    return holder


def section(title: str, *parts: Part | qt.QWidget, collapsed: bool = True) -> ctk.ctkCollapsibleButton:
    button = ctk.ctkCollapsibleButton()
    button.text = title
    layout = qt.QVBoxLayout(button)
    layout.setContentsMargins(4, 6, 4, 6)
    layout.addWidget(column(*parts))  # CTK shows and hides its direct children by itself
    button.collapsed = collapsed
    return button


def comboBox(onPicked: Callable[[str], None] | None = None) -> qt.QComboBox:
    """`onPicked` gets the key of the item that the user picks."""
    box = qt.QComboBox()
    box.sizeAdjustPolicy = qt.QComboBox.AdjustToMinimumContentsLengthWithIcon
    if onPicked:
        box.connect("activated(int)", lambda index: onPicked(box.itemData(index)))
    return box


def setItems(box: qt.QComboBox, items: dict[str, str], current: str) -> None:
    """Show the texts of `items`, with its keys as their data. An open list is left undisturbed."""
    if [(box.itemData(index), box.itemText(index)) for index in range(box.count)] != list(items.items()):
        box.clear()
        for key, text in items.items():
            box.addItem(text, key)
    box.currentIndex = list(items).index(current) if current in items else 0


class Notice(Part):
    """A sentence beside a warning sign, hidden while there is none."""

    def __init__(self) -> None:
        sign = qt.QLabel()
        sign.setPixmap(sign.style().standardIcon(qt.QStyle.SP_MessageBoxWarning).pixmap(qt.QSize(16, 16)))
        sign.setFixedWidth(18)
        sign.setAlignment(qt.Qt.AlignTop)
        self._label = label()
        self.widget = row(sign, self._label)
        self.show("")

    def show(self, text: str) -> None:
        setText(self._label, text)
        self.widget.visible = bool(text)
