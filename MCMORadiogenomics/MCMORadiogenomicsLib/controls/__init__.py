"""The Qt parts that panels are made of. Text that they are given is always shown as plain text."""

from . import dialogs
from .form import ChangingForm, Form
from .panel import Panel
from .table import Table
from .widgets import Notice, Part, column, comboBox, label, row, section, setItems, setText, setToolTip

__all__ = [
    "ChangingForm",
    "Form",
    "Notice",
    "Panel",
    "Part",
    "Table",
    "column",
    "comboBox",
    "dialogs",
    "label",
    "row",
    "section",
    "setItems",
    "setText",
    "setToolTip",
]
