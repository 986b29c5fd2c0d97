"""Small Qt parts that every panel uses. Text that they are given is always shown as plain text."""

import html
from collections.abc import Callable, Sequence
from itertools import zip_longest

import ctk
import qt

from MCMORadiogenomicsLib.panels.optionNames import withControlNames


def setToolTip(widget: qt.QWidget, text: str) -> None:
    """Qt guesses whether a tooltip is HTML. Escaping settles it, and makes long tips wrap."""
    widget.toolTip = f"<p>{html.escape(text, quote=False)}</p>"


def label(text: str = "", *, bold: bool = False, wrap: bool = True) -> qt.QLabel:
    widget = qt.QLabel()
    widget.textFormat = qt.Qt.PlainText
    widget.text = text
    if wrap:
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
    widget.text = text
    widget.visible = bool(text)


def row(*widgets: qt.QWidget) -> qt.QWidget:
    return _laidOut(qt.QHBoxLayout, widgets)


def column(*widgets: qt.QWidget) -> qt.QWidget:
    return _laidOut(qt.QVBoxLayout, widgets)


def _laidOut(layoutClass: type[qt.QBoxLayout], widgets: Sequence[qt.QWidget]) -> qt.QWidget:
    holder = qt.QWidget()
    layout = layoutClass(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        layout.addWidget(widget)
    return holder


def section(title: str, *widgets: qt.QWidget, collapsed: bool = False) -> ctk.ctkCollapsibleButton:
    button = ctk.ctkCollapsibleButton()
    button.text = title
    layout = qt.QVBoxLayout(button)
    layout.setContentsMargins(4, 6, 4, 6)
    layout.addWidget(column(*widgets))  # CTK shows and hides its direct children by itself
    button.collapsed = collapsed
    return button


def comboBox() -> qt.QComboBox:
    box = qt.QComboBox()
    box.sizeAdjustPolicy = qt.QComboBox.AdjustToMinimumContentsLengthWithIcon
    return box


def setItems(box: qt.QComboBox, items: dict[str, str], current: str) -> None:
    """Show the texts of `items`, with its keys as their data. An open list is left undisturbed."""
    if [(box.itemData(index), box.itemText(index)) for index in range(box.count)] != list(items.items()):
        box.clear()
        for key, text in items.items():
            box.addItem(text, key)
    box.currentIndex = list(items).index(current) if current in items else 0


class Button:
    """A button whose tooltip says what it does or, while it is disabled, why it is."""

    def __init__(self, text: str, purpose: str, onClick: Callable[[], None]) -> None:
        self.widget = qt.QPushButton(text)
        self._purpose = purpose
        self.widget.connect("clicked()", onClick)
        self.disableBecause("")

    def disableBecause(self, reason: str) -> None:
        """No reason enables it."""
        self.whyDisabled = reason
        self.widget.enabled = not reason
        setToolTip(self.widget, withControlNames(reason) or self._purpose)


class Notice:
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
        self._label.text = withControlNames(text)
        self.widget.visible = bool(text)


class Table:
    """Read-only text, which scrolls only beyond `mostRows` or `mostColumns`."""

    def __init__(self, mostRows: int = 16, mostColumns: int = 5, *, selectable: bool = False) -> None:
        self.widget = qt.QTableWidget()
        self._mostRows, self._mostColumns = mostRows, mostColumns
        self._rows: Sequence[Sequence[str]] = ()
        self.widget.setEditTriggers(qt.QAbstractItemView.NoEditTriggers)
        self.widget.selectionBehavior = qt.QAbstractItemView.SelectRows
        modes = qt.QAbstractItemView
        self.widget.selectionMode = modes.SingleSelection if selectable else modes.NoSelection
        self.widget.verticalHeader().visible = False
        self.widget.wordWrap = False
        self.widget.horizontalHeader().highlightSections = False
        self.widget.visible = False

    def show(self, rows: Sequence[Sequence[str]]) -> None:
        """The first row is the header."""
        if rows == self._rows:
            return
        before, self._rows = self._rows, rows
        table = self.widget
        table.visible = len(rows) > 1
        if len(rows) < 2:
            table.rowCount = 0
            return
        header, *body = rows
        table.columnCount, table.rowCount = len(header), len(body)
        table.setHorizontalHeaderLabels(list(header))
        for index, (cells, old) in enumerate(zip_longest(body, before[1 : len(rows)])):
            for columnIndex, text in enumerate(cells if cells != old else ()):
                table.setItem(index, columnIndex, qt.QTableWidgetItem(text))
        scrolls = len(header) > self._mostColumns
        columns = table.horizontalHeader()
        columns.setSectionResizeMode(qt.QHeaderView.Interactive)
        table.resizeColumnsToContents()
        columns.resizeSection(0, min(columns.sectionSize(0), table.fontMetrics().averageCharWidth() * 26))
        for index in range(1, 0 if scrolls else len(header)):
            columns.setSectionResizeMode(index, qt.QHeaderView.Stretch)
        lines = 1 + max(cell.count("\n") for cells in body for cell in cells)
        rowHeight = table.fontMetrics().lineSpacing() * lines + 6
        table.verticalHeader().minimumSectionSize = rowHeight
        table.verticalHeader().defaultSectionSize = rowHeight
        frame = columns.sizeHint.height() + 2 * table.frameWidth
        scrollBar = table.horizontalScrollBar().sizeHint.height() if scrolls else 0
        table.setFixedHeight(frame + scrollBar + rowHeight * min(len(body), self._mostRows))

    def selectedRow(self) -> int | None:
        selected = self.widget.selectedItems()
        return selected[0].row() if selected else None
