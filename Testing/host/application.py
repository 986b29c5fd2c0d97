"""Fill in what `slicer` lacks outside the application, then load the module as Slicer does."""

import importlib
import logging
import os
import sys
import time
import traceback
from pathlib import Path
from types import ModuleType, SimpleNamespace

import slicer
import vtk
from PyQt5 import QtCore, QtGui, QtWidgets

from host import scripted, widgets
from host.editor import SegmentEditor
from host.installers import ExtensionsManager, Packaging
from host.pythonqt import Class, qt_module, unwrap, wrap
from host.scene import Scene
from host.user import User

MODULE = "MCMORadiogenomics"
CHECKOUT = Path(__file__).parents[2] / MODULE
PANEL_WIDTH = 450


class App(QtCore.QObject):
    """`slicer.app`."""

    startupCompleted = QtCore.pyqtSignal()
    applicationName = widgets.stored(str, "Slicer")
    temporaryPath = widgets.stored(str, "")
    cachePath = widgets.stored(str, "")

    def __init__(self, host):
        super().__init__()
        self._host = host

    def testingEnabled(self):
        return False

    def processEvents(self):
        QtWidgets.QApplication.processEvents()

    def topLevelWidgets(self):
        return []

    def layoutManager(self):
        return None

    def applicationLogic(self):
        return self._host.scene.application_logic

    def coreIOManager(self):
        return self._host.scene

    def extensionsManagerModel(self):
        return self._host.extensions


class ModuleDescription:
    """The C++ object that a module's class describes itself on."""

    __slots__ = (
        "acknowledgementText",
        "categories",
        "contributors",
        "dependencies",
        "helpText",
        "path",
        "title",
    )


class Host(logging.Handler):
    """One per process. `faults` gathers what Slicer would only print: exceptions in slots and VTK errors."""

    def __init__(self, folder, module_folder=CHECKOUT):
        super().__init__(logging.ERROR)
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        self.qt_application = QtWidgets.QApplication.instance() or QtWidgets.QApplication([])
        QtCore.qInstallMessageHandler(self._on_qt_message)
        self.qt_application.setStyle("Fusion")
        self.qt_application.setFont(QtGui.QFont("DejaVu Sans", 9))
        self.folder = Path(folder)
        self.faults = []
        self.user = User()
        self.pip = Packaging()
        self.extensions = ExtensionsManager()
        self.current_module = MODULE
        self.scene = Scene(self.folder / "cache")
        self.editor = SegmentEditor(self.scene.application_logic)
        self._provide_modules()
        self._provide_launcher()
        self._gather_faults()
        self.module = self._load_module(Path(module_folder))

    def reset(self):
        slicer.mrmlScene.Clear()
        for part in (self.user, self.pip, self.extensions):
            part.reset()
        self.editor.calls.clear()
        self.faults.clear()

    def open_widget(self):
        """Build the module's widget in a side panel, with no main window."""
        parent = QtWidgets.QWidget()
        parent.setLayout(QtWidgets.QVBoxLayout())
        parent.setFixedWidth(PANEL_WIDTH)
        widget = getattr(sys.modules[MODULE], f"{MODULE}Widget")(wrap(parent))
        widget.setup()
        parent.show()
        widget.enter()
        return widget

    def close_widget(self, widget):
        """What Slicer does when it quits or reloads the module."""
        widget.cleanup()
        unwrap(widget.parent).close()

    def wait_until(self, condition, seconds=300):
        """Run the event loop until the condition holds."""
        deadline = time.monotonic() + seconds
        self.qt_application.processEvents()
        while not condition():
            assert time.monotonic() < deadline, "The condition never held"
            time.sleep(0.01)
            self.qt_application.processEvents()
        self.qt_application.sendPostedEvents(None, QtCore.QEvent.DeferredDelete)

    def emit(self, record):
        if record.exc_info:
            self.faults.append(self.format(record))

    def _on_qt_message(self, kind, context, text):
        if text.startswith(("QObject", "QProcess", "QLayout", "QWidget")):
            self.faults.append(text)

    def _provide_modules(self):
        qt = qt_module()
        qt.QFileDialog = Class(self.user.file_dialog())
        qt.QInputDialog = Class(self.user.input_dialog())
        qt.QDesktopServices = Class(self.user.desktop_services())
        widgets.ctkMessageBox._user = self.user
        ctk = ModuleType("ctk")
        ctk.ctkCollapsibleButton = Class(widgets.ctkCollapsibleButton)
        ctk.ctkMessageBox = Class(widgets.ctkMessageBox)
        slicer.qMRMLNodeComboBox = Class(widgets.qMRMLNodeComboBox)
        slicer.packaging = self.pip
        slicer.ScriptedLoadableModule = scripted
        sys.modules.update({"qt": qt, "ctk": ctk, "SampleData": scripted, "slicer.packaging": self.pip})
        sys.modules["slicer.ScriptedLoadableModule"] = scripted

        slicer.app = wrap(App(self))
        for name, subfolder in (("temporaryPath", "temporary"), ("cachePath", "cache")):
            (self.folder / subfolder).mkdir(parents=True, exist_ok=True)
            setattr(slicer.app, name, str(self.folder / subfolder))
        slicer.modules = SimpleNamespace(sampleDataSources={})
        for name, logic in self.scene.logics.items():
            setattr(slicer.modules, name.lower(), SimpleNamespace(logic=lambda logic=logic: logic))
        slicer.util.getModuleWidget = {"SegmentEditor": SimpleNamespace(editor=self.editor)}.__getitem__
        slicer.util.selectModule = lambda name: setattr(self, "current_module", name)

    def _provide_launcher(self):
        """PythonSlicer is a launcher: it starts Python as its own child, and passes no signal on to it."""
        folder = self.folder / "bin"
        folder.mkdir(exist_ok=True)
        if os.name == "nt":
            (folder / "PythonSlicer.bat").write_text(f'@"{sys.executable}" %*\n')
        else:
            launcher = folder / "PythonSlicer"
            launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
            launcher.chmod(0o755)
        os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"

    def _gather_faults(self):
        def on_exception(*error):
            self.faults.append("".join(traceback.format_exception(*error)))
            sys.__excepthook__(*error)

        sys.excepthook = on_exception
        logging.getLogger(f"{MODULE}Lib").addHandler(self)

        @vtk.calldata_type(vtk.VTK_STRING)
        def on_vtk_error(window, event, text):
            self.faults.append(text)

        self._vtk_output = vtk.vtkOutputWindow.GetInstance()
        self._vtk_output.AddObserver(vtk.vtkCommand.ErrorEvent, on_vtk_error)

    def _load_module(self, folder):
        sys.path.insert(0, str(folder))
        (entry,) = folder.glob("*.py")  # Slicer would load any other as a module of its own
        description = ModuleDescription()
        description.path = str(entry)
        module = getattr(importlib.import_module(entry.stem), entry.stem)(description)
        unwrap(slicer.app).startupCompleted.emit()
        return module
