"""What every part of a section starts from."""

from collections.abc import Callable
from functools import partial

import qt

from ..choices import Choices
from ..session import Session
from .status import Status
from .widgets import Notice, Part, label, setText, setToolTip


class Panel(Part):
    """Its controls are given functions, which are asked again after every change."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.status = Status(session)
        session.onChange(self.redraw)

    @property
    def choices(self) -> Choices:
        return self.session.choices

    def redraw(self) -> None:
        """Runs after every change, before the controls ask their functions."""

    def button(
        self, text: str, purpose: str, action: Callable[[], None], *obstacles: Callable[[], str]
    ) -> qt.QPushButton:
        """It is disabled while an obstacle gives a reason, which then replaces its tooltip."""
        button = qt.QPushButton(text)

        def whyNot() -> str:
            return next(filter(None, (obstacle() for obstacle in obstacles)), "")

        def show() -> None:
            reason = whyNot()
            button.enabled = not reason
            setToolTip(button, reason or purpose)

        def onClick() -> None:
            self.session.redraw()  # a file may have changed since the button was enabled
            if reason := whyNot():
                self.status.report(problem=reason)
            else:
                self.status.attempt(action)

        button.connect("clicked()", onClick)
        self.session.onChange(show)
        return button

    def attempting(self, action: Callable[[], None]) -> Callable[[], None]:
        """The action, with any refusal shown as this panel's status."""
        return partial(self.status.attempt, action)

    def text(self, words: Callable[[], str]) -> qt.QLabel:
        widget = label()
        self.session.onChange(lambda: setText(widget, words()))
        return widget

    def notice(self, words: Callable[[], str]) -> Notice:
        notice = Notice()
        self.session.onChange(lambda: notice.show(words()))
        return notice

    def showWhile(self, condition: Callable[[], object], widget: qt.QWidget) -> qt.QWidget:
        self.session.onChange(lambda: widget.setVisible(bool(condition())))
        return widget
