"""Labelled controls, each bound to one field of the choices."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import compress
from typing import Any

import qt

from ..choices import keywordOf
from ..paths import typedPath
from ..session import Session
from . import dialogs
from .widgets import Part, column, comboBox, controlNames, label, row, setItems, setToolTip

_LABEL_CHARACTERS = 14


class Form(Part):
    def __init__(self, session: Session, under: str = "") -> None:
        """`under` is the section to which messages send the user for these controls."""
        self._session, self._under = session, under
        self._labels: dict[qt.QWidget, qt.QLabel] = {}
        self.widget = qt.QWidget()
        self._layout = qt.QGridLayout(self.widget)  # a form layout would keep the gaps of hidden rows
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setColumnStretch(1, 1)

    def addRow(self, title: str, control: qt.QWidget, tip: str = "", field: str = "") -> qt.QWidget:
        if field and self._under:
            self.standsFor(title, keywordOf(field))
        caption = label(f"{title}:" if title else "")
        caption.setFixedWidth(caption.fontMetrics().averageCharWidth() * _LABEL_CHARACTERS)
        if tip:
            setToolTip(caption, tip)
            setToolTip(control, tip)
        self._layout.addWidget(caption, len(self._labels), 0)
        self._layout.addWidget(control, len(self._labels), 1)
        self._labels[control] = caption
        return control

    def standsFor(self, title: str, *keywords: str) -> None:
        """Messages that name these options of the engine send the user to this row."""
        controlNames.update(dict.fromkeys(keywords, f"'{title}' under {self._under}"))

    def showWhile(self, condition: Callable[[], object], *controls: qt.QWidget) -> None:
        def show() -> None:
            for control in controls:
                control.visible = self._labels[control].visible = bool(condition())

        self._session.onChange(show)

    def hasRows(self) -> bool:
        return not all(control.isHidden() for control in self._labels)

    def entry(self, title: str, tip: str, placeholder: str = "") -> qt.QLineEdit:
        """Text that belongs to one patient, and is not kept with the choices."""
        edit = qt.QLineEdit()
        edit.placeholderText = placeholder
        edit.connect("textEdited(QString)", self._session.changed)
        return self.addRow(title, edit, tip)

    def text(self, title: str, field: str, tip: str, placeholder: str = "") -> qt.QWidget:
        return self.addRow(title, self._lineEdit(field, placeholder, str), tip, field)

    def path(
        self, title: str, field: str, tip: str, placeholder: str, browse: Callable[[], None]
    ) -> qt.QWidget:
        """Not a ctkPathLineEdit, which reports no change for a path that its name filters do not match."""
        button = qt.QToolButton()
        button.text = "..."
        button.connect("clicked()", browse)
        return self.addRow(title, row(self._lineEdit(field, placeholder, typedPath), button), tip, field)

    def filePath(self, title: str, field: str, tip: str, placeholder: str, nameFilter: str) -> qt.QWidget:
        def browse() -> None:
            if path := dialogs.pickFile(title, self._get(field), nameFilter):
                self._set(field, path)

        return self.path(title, field, tip, placeholder, browse)

    def checkBox(self, text: str, field: str, tip: str, title: str = "") -> qt.QWidget:
        box = qt.QCheckBox(text)
        box.connect("clicked(bool)", lambda checked: self._set(field, checked))
        self._session.onChange(lambda: box.setChecked(self._get(field)))
        return self.addRow(title, box, tip, field)

    def number(
        self, title: str, field: str, tip: str, most: float, step: float = 1, unit: str = "", zero: str = ""
    ) -> qt.QWidget:
        """`zero` is shown in place of 0."""
        whole = isinstance(self._get(field), int)
        box = qt.QSpinBox() if whole else qt.QDoubleSpinBox()
        box.setRange(0, most)
        box.setSingleStep(step)
        box.suffix, box.specialValueText = unit, zero
        box.connect(f"valueChanged({'int' if whole else 'double'})", lambda value: self._set(field, value))

        def show() -> None:
            if box.value != self._get(field):  # or it would reformat what the user is typing
                box.setValue(self._get(field))

        show()
        self._session.onChange(show)
        return self.addRow(title, box, tip, field)

    def choice(self, title: str, field: str, tip: str, items: Callable[[], dict[str, str]]) -> qt.QWidget:
        """The row is hidden while there is nothing to choose between."""
        box = comboBox(partial(self._set, field))
        self._session.onChange(lambda: setItems(box, items(), self._get(field)))
        self.showWhile(lambda: box.count > 1, box)
        return self.addRow(title, box, tip, field)

    def checkList(self, title: str, field: str, tip: str, offered: Callable[[], Iterable[str]]) -> qt.QWidget:
        """Of names, or of a dict's titles. The row is hidden while nothing is offered."""
        box = qt.QListWidget()
        box.selectionMode = qt.QAbstractItemView.NoSelection
        titles: dict[str, str] = {}

        def store() -> None:
            ticks = [box.item(index).checkState() == qt.Qt.Checked for index in range(box.count)]
            self._set(field, tuple(compress(titles, ticks)))

        def show() -> None:
            nonlocal titles
            names = offered()
            wanted = names if isinstance(names, dict) else {name: name for name in names}
            box.blockSignals(True)
            if list(wanted.items()) != list(titles.items()):
                titles = wanted
                box.clear()
                box.addItems(list(titles.values()))
            ticked = getattr(self._session.check.choices(), field) or ()
            for index, name in enumerate(titles):
                box.item(index).setCheckState(qt.Qt.Checked if name in ticked else qt.Qt.Unchecked)
            box.blockSignals(False)
            box.setFixedHeight(min(box.count, 5) * box.sizeHintForRow(0) + 2 * box.frameWidth + 2)

        box.setHorizontalScrollBarPolicy(qt.Qt.ScrollBarAlwaysOff)
        box.connect("itemChanged(QListWidgetItem*)", store)
        self._session.onChange(show)
        self.showWhile(offered, box)
        return self.addRow(title, box, tip, field)

    def _lineEdit(self, field: str, placeholder: str, read: Callable[[str], str]) -> qt.QLineEdit:
        edit = qt.QLineEdit()
        edit.placeholderText = placeholder
        edit.connect("textEdited(QString)", lambda text: self._set(field, read(text)))

        def show() -> None:
            if read(edit.text) != self._get(field):
                edit.text = self._get(field)

        self._session.onChange(show)
        return edit

    def _get(self, field: str) -> Any:
        return getattr(self._session.choices, field)

    def _set(self, field: str, value: Any) -> None:
        if value != self._get(field):
            self._session.choose(**{field: value})


class ChangingForm(Part):
    """Rows that differ from one model to the next."""

    def __init__(self, session: Session) -> None:
        self._session, self._form = session, Form(session)
        self._subjects: dict[str, Any] = {}
        self._controls: list[qt.QWidget] = []
        self.widget = column(self._form)

    def rows(self, subjects: dict[str, Any], controlFor: Callable[[Any], qt.QWidget]) -> list[qt.QWidget]:
        """A control for each subject, beside its key. They are made again only when the subjects change."""
        if list(subjects.items()) != list(self._subjects.items()):
            self._form.widget.visible = False
            self._form.widget.deleteLater()
            self._subjects, self._form = subjects, Form(self._session)
            self._controls = [self._form.addRow(title, controlFor(one)) for title, one in subjects.items()]
            self.widget.layout().addWidget(self._form.widget)
        self.widget.visible = bool(subjects)
        return self._controls
