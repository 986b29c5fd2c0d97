"""Find controls by what they say, and work them as a person would. Hidden or disabled ones refuse."""

import html
import re

from PyQt5 import QtCore, QtWidgets

from host.pythonqt import unwrap
from host.widgets import ctkCollapsibleButton


class Screen:
    def __init__(self, host, widget, root=None):
        self.host, self.widget = host, widget
        self.root = root or unwrap(widget.parent)

    def settle(self):
        """Run the event loop until nothing is left to redraw and no child process runs."""
        session = self.widget.panel.session
        self.host.wait_until(lambda: session.isIdle)

    def redraw(self):
        """Run the event loop briefly, with any job still running."""
        for _ in range(3):
            self.host.wait_until(lambda: True)

    def section(self, title):
        """Expand a collapsible section, and look inside it alone."""
        section = self._one(ctkCollapsibleButton, lambda found: found.text() == title, title)
        section.setProperty("collapsed", False)
        self.redraw()
        return Screen(self.host, self.widget, section)

    def subsections(self):
        return [section.text() for section in self._shown(ctkCollapsibleButton)]

    def collapse(self):
        self.root.setProperty("collapsed", True)

    def button(self, text):
        return self._one(QtWidgets.QPushButton, lambda found: found.text() == text, text)

    def buttons(self):
        return self._shown(QtWidgets.QPushButton)

    def why_disabled(self, text):
        button = self.button(text)
        assert not button.isEnabled(), f"{text} is enabled"
        return html.unescape(re.sub("</?p>", "", button.toolTip()))

    def click(self, text, *picks, wait=True):
        """`picks` answer the file dialogs that the click opens."""
        self.redraw()
        button = self.button(text)
        assert button.isEnabled(), f"{text} is disabled: {button.toolTip()}"
        self._press(button, picks, wait)

    def browse(self, title, pick):
        self._press(self.field(title).findChild(QtWidgets.QToolButton), [pick], wait=True)

    def field(self, title):
        """The control beside a caption, or the text box with this placeholder."""
        self.redraw()
        for edit in self._shown(QtWidgets.QLineEdit):
            if edit.placeholderText() == title:
                return edit
        caption = self._one(QtWidgets.QLabel, lambda found: found.text() in (f"{title}:", title), title)
        layout = caption.parentWidget().layout()
        return layout.itemAt(layout.indexOf(caption) + 1).widget()

    def value(self, title):
        control = self._control(title, (QtWidgets.QComboBox, QtWidgets.QAbstractSpinBox, QtWidgets.QLineEdit))
        return control.currentText() if isinstance(control, QtWidgets.QComboBox) else control.text()

    def type(self, title, text):
        edit = self._control(title, QtWidgets.QLineEdit)
        edit.selectAll()
        edit.insert(str(text))
        self.settle()

    def choose(self, title, text):
        box = self._control(title, QtWidgets.QComboBox)
        box.setCurrentIndex(index := box.findText(text, QtCore.Qt.MatchStartsWith))
        assert index >= 0, f"{title} does not offer {text}"
        box.activated.emit(index)
        self.settle()

    def spin(self, title, value):
        self._control(title, QtWidgets.QAbstractSpinBox).setValue(value)
        self.settle()

    def toggle(self, title):
        self._press(self._control(title, QtWidgets.QCheckBox), (), wait=True)

    def check(self, text):
        """Press the tick box that says this."""
        self._press(self._one(QtWidgets.QCheckBox, lambda found: found.text() == text, text), (), wait=True)

    def ticks(self, title):
        return {item.text(): item.checkState() == QtCore.Qt.Checked for item in self._items(title)}

    def tick_only(self, title, *names):
        assert set(names) <= set(self.ticks(title))
        for item in self._items(title):
            item.setCheckState(QtCore.Qt.Checked if item.text() in names else QtCore.Qt.Unchecked)
        self.settle()

    def select_row(self, index):
        self._shown(QtWidgets.QTableWidget)[0].selectRow(index)
        self.redraw()

    def tables(self):
        """Every table on screen, as rows of text below a header."""
        return [
            [
                [table.horizontalHeaderItem(column).text() for column in range(table.columnCount())],
                *(
                    [table.item(row, column).text() for column in range(table.columnCount())]
                    for row in range(table.rowCount())
                ),
            ]
            for table in self._shown(QtWidgets.QTableWidget)
        ]

    @property
    def text(self):
        labels = [label for label in self._shown(QtWidgets.QLabel) if label.text()]
        assert all(label.textFormat() == QtCore.Qt.PlainText for label in labels), "A label would show HTML"
        return "\n".join(label.text() for label in labels)

    def picture(self):
        """This part of the panel, as tall as it needs to be, as PNG bytes."""
        panel = unwrap(self.widget.parent)
        for _ in range(2):
            self.redraw()
            panel.resize(panel.width(), panel.heightForWidth(panel.width()))
        self.redraw()
        png = QtCore.QBuffer()
        self.root.grab().save(png, "PNG")
        return bytes(png.data())

    def _press(self, button, picks, wait):
        self.host.user.picks += picks
        button.click()
        self.settle() if wait else self.redraw()

    def _items(self, title):
        box = self._control(title, QtWidgets.QListWidget)
        return [box.item(index) for index in range(box.count())]

    def _control(self, title, kind):
        field = self.field(title)
        control = field if isinstance(field, kind) else field.findChild(kind)
        assert control.isEnabled(), f"{title} is disabled"
        return control

    def _shown(self, kind):
        return [
            found for found in self.root.findChildren(kind) if found.isVisible() and not self._folded(found)
        ]

    def _folded(self, widget):
        while (widget := widget.parentWidget()) is not None:
            if isinstance(widget, ctkCollapsibleButton) and widget.property("collapsed"):
                return True
        return False

    def _one(self, kind, matches, name):
        found = list(filter(matches, self._shown(kind)))
        assert len(found) == 1, f"{len(found)} controls on screen say {name!r}"
        return found[0]
