"""A table of text that fits the side panel."""

from collections.abc import Sequence
from itertools import zip_longest

import qt

from .widgets import Part


class Table(Part):
    """It scrolls only beyond `mostRows` or `mostColumns`. `widestFirst` is in characters."""

    def __init__(
        self, mostRows: int = 16, mostColumns: int = 5, *, widestFirst: int = 26, selectable: bool = False
    ) -> None:
        self._mostRows, self._mostColumns, self._widestFirst = mostRows, mostColumns, widestFirst
        self._body: Sequence[Sequence[str]] = []
        self._header: Sequence[str] = []
        self.widget = table = qt.QTableWidget()
        view = qt.QAbstractItemView
        table.setEditTriggers(view.NoEditTriggers)
        table.selectionBehavior = view.SelectRows
        table.selectionMode = view.SingleSelection if selectable else view.NoSelection
        table.horizontalHeader().highlightSections = False
        table.verticalHeader().visible = table.wordWrap = table.visible = False

    def show(self, header: Sequence[str] = (), *body: Sequence[str]) -> None:
        """With no body, the table is hidden."""
        if (header, body) == (self._header, self._body):
            return
        before, self._header, self._body = self._body, header, body
        table = self.widget
        table.visible = bool(body)
        table.columnCount, table.rowCount = len(header), len(body)
        table.setHorizontalHeaderLabels(list(header))
        for row, (cells, old) in enumerate(zip_longest(body, before[: len(body)])):
            if cells != old:
                for column, text in enumerate(cells):
                    table.setItem(row, column, qt.QTableWidgetItem(text))
        if body:
            self._fit()

    def selectedRow(self) -> int | None:
        selected = self.widget.selectedItems()
        return selected[0].row() if selected else None

    def _fit(self) -> None:
        table, font = self.widget, self.widget.fontMetrics()
        columns, rows = table.horizontalHeader(), table.verticalHeader()
        columns.setSectionResizeMode(qt.QHeaderView.Interactive)
        table.resizeColumnsToContents()
        columns.resizeSection(0, min(columns.sectionSize(0), font.averageCharWidth() * self._widestFirst))
        frame = columns.sizeHint.height() + 2 * table.frameWidth
        if len(self._header) > self._mostColumns:
            frame += table.horizontalScrollBar().sizeHint.height()
        else:
            for column in range(1, len(self._header)):
                columns.setSectionResizeMode(column, qt.QHeaderView.Stretch)
        lines = 1 + max(cell.count("\n") for cells in self._body for cell in cells)
        rows.minimumSectionSize = rows.defaultSectionSize = rowHeight = font.lineSpacing() * lines + 6
        table.setFixedHeight(frame + rowHeight * min(len(self._body), self._mostRows))
