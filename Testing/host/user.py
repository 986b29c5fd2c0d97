"""The person at the keyboard: answers dialogs as a test has prepared, and remembers what was opened."""

from pathlib import Path

from PyQt5 import QtCore, QtWidgets


class User:
    def __init__(self):
        self.reset()

    def reset(self):
        self.agrees = True
        self.picks = []
        self.questions = []
        self.suggestions = []
        self.opened = []

    def answer(self, box):
        assert box.textFormat() == QtCore.Qt.PlainText, "A dialog would read the user's text as HTML"
        self.questions.append(f"{box.text()}\n{box.detailedText()}".strip())
        return box.Ok if self.agrees else box.Cancel

    def file_dialog(self):
        """QFileDialog as PythonQt has it: its static functions return the path alone, with no filter."""
        user = self

        def pick(parent, caption, start, name_filter=""):
            assert parent is None or isinstance(parent, QtWidgets.QWidget)
            user.suggestions.append(start)
            picked = user.picks.pop(0)
            return [str(path) for path in picked] if isinstance(picked, list) else str(picked)

        functions = ("getOpenFileName", "getOpenFileNames", "getSaveFileName", "getExistingDirectory")
        return type("QFileDialog", (), dict.fromkeys(functions, staticmethod(pick)))

    def input_dialog(self):
        """PythonQt returns the text alone here too: empty on Cancel."""
        return type(
            "QInputDialog", (), {"getText": staticmethod(lambda parent, title, label: self.picks.pop(0))}
        )

    def desktop_services(self):
        def openUrl(url):
            self.opened.append(Path(url.toLocalFile()))
            return True

        return type("QDesktopServices", (), {"openUrl": staticmethod(openUrl)})
