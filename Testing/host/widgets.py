"""Stand-ins for the CTK and MRML widgets that the module uses. Only real members are public."""

from weakref import WeakKeyDictionary

import slicer
from PyQt5 import QtCore, QtWidgets
from PyQt5.QtCore import pyqtProperty, pyqtSignal


def stored(kind, default):
    """A Qt property that only holds its value."""
    values = WeakKeyDictionary()
    return pyqtProperty(kind, lambda self: values.get(self, default), values.__setitem__)


class ctkCollapsibleButton(QtWidgets.QAbstractButton):
    contentsCollapsed = pyqtSignal(bool)
    _HEADER = 24

    def __init__(self, parent=None):
        super().__init__(parent)
        self._collapsed = False
        self.setContentsMargins(0, self._HEADER, 0, 0)
        self.setSizePolicy(QtWidgets.QSizePolicy.Minimum, QtWidgets.QSizePolicy.Preferred)
        self.clicked.connect(lambda: self._collapse(not self._collapsed))

    def _collapse(self, collapsed):
        self._collapsed = collapsed
        if collapsed:
            self.setFixedHeight(self._HEADER)
        else:
            self.setMinimumHeight(0)
            self.setMaximumHeight(QtWidgets.QWIDGETSIZE_MAX)
        self.contentsCollapsed.emit(collapsed)

    collapsed = pyqtProperty(bool, lambda self: self._collapsed, _collapse)

    def paintEvent(self, event):
        painter = QtWidgets.QStylePainter(self)
        option = QtWidgets.QStyleOptionButton()
        option.initFrom(self)
        option.rect = QtCore.QRect(0, 0, self.width(), self._HEADER)
        painter.drawPrimitive(QtWidgets.QStyle.PE_PanelButtonCommand, option)
        painter.drawText(option.rect.adjusted(24, 0, 0, 0), QtCore.Qt.AlignVCenter, self.text())
        option.rect = QtCore.QRect(6, 6, 12, 12)
        style = QtWidgets.QStyle
        arrow = style.PE_IndicatorArrowRight if self._collapsed else style.PE_IndicatorArrowDown
        painter.drawPrimitive(arrow, option)


class qMRMLNodeComboBox(QtWidgets.QWidget):
    """Like the real one, it picks a node by itself unless `noneEnabled` is set."""

    currentNodeChanged = pyqtSignal(object)
    nodeActivated = pyqtSignal(object)
    nodeTypes = stored("QStringList", ())
    showChildNodeTypes = stored(bool, True)
    noneEnabled = stored(bool, False)
    noneDisplay = stored(str, "None")
    addEnabled = stored(bool, True)
    removeEnabled = stored(bool, True)

    def __init__(self, parent=None):
        super().__init__(parent)
        self._scene = None
        self._box = QtWidgets.QComboBox()
        self._box.setSizeAdjustPolicy(QtWidgets.QComboBox.AdjustToMinimumContentsLength)
        self._box.currentIndexChanged.connect(lambda: self.currentNodeChanged.emit(self.currentNode()))
        self._box.activated.connect(lambda: self.nodeActivated.emit(self.currentNode()))
        layout = QtWidgets.QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._box)

    def setMRMLScene(self, scene):
        if self._scene is not None:
            for tag in self._tags:
                self._scene.RemoveObserver(tag)
        self._scene = scene
        if scene is not None:
            events = (scene.NodeAddedEvent, scene.NodeRemovedEvent, scene.EndBatchProcessEvent)
            self._tags = [scene.AddObserver(event, self._list_nodes) for event in events]
            self._list_nodes()

    def currentNode(self):
        node_id = self._box.currentData()
        return self._scene.GetNodeByID(node_id) if node_id and self._scene else None

    def setCurrentNode(self, node):
        index = self._box.findData(node.GetID()) if node else -1
        view = self._box.view()
        highlighted = view.currentIndex().row() if view.isVisible() else self._box.currentIndex()
        self._box.setCurrentIndex(0 if index < 0 and self.noneEnabled else index)
        if index >= 0 and index != highlighted:  # the real one then presses Enter in its list
            self._box.hidePopup()
            self.nodeActivated.emit(node)

    def _list_nodes(self, *_):
        if self._scene.IsBatchProcessing():
            return
        nodes = [
            node
            for kind in self.nodeTypes
            for node in slicer.util.getNodesByClass(kind)
            if not node.GetHideFromEditors() and (self.showChildNodeTypes or node.GetClassName() == kind)
        ]
        before = self._box.currentData()
        with QtCore.QSignalBlocker(self._box):
            self._box.clear()
            if self.noneEnabled:
                self._box.addItem(self.noneDisplay)
            for node in nodes:
                name = node.GetName()
                self._box.addItem(
                    name if isinstance(name, str) else name.decode(errors="replace"), node.GetID()
                )
            # When the chosen node is deleted, the real one moves to a neighbour.
            index = self._box.findData(before) if before else 0
            self._box.setCurrentIndex(index if index >= 0 else self._box.count() - 1)
        if self._box.currentData() != before:
            self.currentNodeChanged.emit(self.currentNode())


class ctkMessageBox(QtWidgets.QMessageBox):
    """Records the question, and gives the answer that the test has prepared."""

    _user = None

    def exec_(self):
        return self._user.answer(self)
