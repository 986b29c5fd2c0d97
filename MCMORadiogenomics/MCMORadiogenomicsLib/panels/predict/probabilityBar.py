"""A probability, drawn against its base rate."""

import qt

from ...controls import setToolTip

_WIDTH, _HEIGHT, _INSET, _MARK = 400, 14, 3, 3


def probabilityBar(probability: float, baseRate: float, *, trusted: bool) -> qt.QLabel:
    """The bar runs from 0 to 100%, and is grey for a probability that gives no call."""
    bar = qt.QLabel()
    palette, roles = bar.palette, qt.QPalette
    picture = qt.QPixmap(_WIDTH, _HEIGHT)
    picture.fill(qt.QColor(0, 0, 0, 0))
    painter = qt.QPainter(picture)
    thickness = _HEIGHT - 2 * _INSET
    painter.fillRect(0, _INSET, _WIDTH, thickness, qt.QColor(128, 128, 128, 50))
    colour = palette.color(roles.Highlight) if trusted else qt.QColor(150, 150, 150)
    painter.fillRect(0, _INSET, round(probability * _WIDTH), thickness, colour)
    painter.fillRect(round(baseRate * (_WIDTH - _MARK)), 0, _MARK, _HEIGHT, palette.color(roles.WindowText))
    painter.end()
    bar.setPixmap(picture)
    bar.scaledContents = True
    bar.minimumWidth = 1
    bar.setFixedHeight(_HEIGHT)
    setToolTip(
        bar, "The bar is the probability, from 0 to 100%. The mark is the rate among the training patients."
    )
    return bar
