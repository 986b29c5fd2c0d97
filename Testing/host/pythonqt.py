"""PyQt5 behind a proxy that behaves like PythonQt, Slicer's binding of Qt.

A Qt property is a value, signals are named by signature, and keyword arguments and new attributes
are refused. Where PythonQt only logs a mistake (an unknown signal, a slot that raises), this is stricter.
"""

import inspect
import sys
from collections.abc import Iterator, MappingView, Set
from types import ModuleType

from PyQt5 import QtCore, QtGui, QtWidgets, sip

_QT_VALUES = (QtCore.QMetaObject, QtCore.QMetaMethod)


def wrap(value):
    """A PyQt value as PythonQt would hand it to Python."""
    if isinstance(value, list | tuple):
        return tuple(wrap(item) for item in value)
    if isinstance(value, int) and not isinstance(value, bool):
        return value
    if isinstance(value, sip.simplewrapper) and not isinstance(value, _QT_VALUES):
        return int(value) if hasattr(value, "__or__") and hasattr(value, "__int__") else Instance(value)
    return value


def unwrap(value):
    """The PyQt object behind a proxy. Tests use it to act as the user would."""
    if isinstance(value, Instance | Class):
        return object.__getattribute__(value, "_target")
    if isinstance(value, list | tuple):
        return [unwrap(item) for item in value]
    return value


def _callable(function, name):
    def call(*arguments, **keywords):
        if keywords:
            raise ValueError(f"Called {name} with keyword arguments, which PythonQt does not support")
        if any(isinstance(argument, Set | MappingView | Iterator) for argument in arguments):
            raise ValueError(f"Called {name} with a collection that is no list or tuple")
        if name == "setText" and not isinstance(arguments[-1], str):
            raise TypeError(f"setText needs text. PythonQt would show {str(arguments[-1])!r}")
        return wrap(function(*unwrap(arguments)))

    return call


def _property(target, name):
    if not isinstance(target, QtCore.QObject):
        return None
    meta = target.metaObject()
    index = meta.indexOfProperty(name)
    return meta.property(index) if index >= 0 else None


def _argument_count(slot):
    """How many of a signal's arguments PythonQt passes: as many as a plain function or method declares."""
    function = getattr(slot, "__func__", slot)
    if not inspect.isfunction(function) or function.__code__.co_flags & inspect.CO_VARARGS:
        return None
    return function.__code__.co_argcount - inspect.ismethod(slot)


class Instance:
    def __init__(self, target):
        object.__setattr__(self, "_target", target)

    def __getattr__(self, name):
        target = self._target
        if prop := _property(target, name):
            return wrap(prop.read(target))
        if name.startswith("_") or not hasattr(target, name):
            raise AttributeError(f"{type(target).__name__} has no attribute named {name!r}")
        member = getattr(target, name)
        if isinstance(member, QtCore.pyqtBoundSignal):
            raise AttributeError(f"Connect to {name} by its signature: PythonQt may pick another overload")
        return _callable(member, name) if callable(member) else member

    def __setattr__(self, name, value):
        target = self._target
        prop = _property(target, name)
        if prop is None:
            raise AttributeError(f"{name!r} is no property of {type(target).__name__}")
        if not prop.isWritable():
            raise AttributeError(f"Property {name!r} of {type(target).__name__} is not writable")
        if prop.typeName() == "QString" and not isinstance(value, str):
            raise TypeError(f"{name} needs text. PythonQt would show {str(value)!r}")
        value = unwrap(value)
        if not prop.write(target, int(value) if prop.isEnumType() else value):
            raise AttributeError(f"Property {name!r} of {type(target).__name__} does not accept {value!r}")

    def __bool__(self):
        return not isinstance(self._target, QtWidgets.QLayout) or self._target.count() > 0

    def __eq__(self, other):
        return self._target is unwrap(other)

    def __hash__(self):
        return id(self._target)

    def connect(self, signature, slot):
        name, _, listed = signature.rstrip(")").partition("(")
        types = ["PyQt_PyObject" if t.startswith("vtk") else t for t in listed.split(",") if t]
        if self._target.metaObject().indexOfSignal(f"{name}({','.join(types)})") < 0:
            raise AttributeError(f"{type(self._target).__name__} has no signal {signature}")
        signal = getattr(self._target, name)
        if not signal.signal.startswith(f"2{name}({','.join(types)}"):
            signal = signal[tuple(types)]

        def relay(*arguments):
            try:
                slot(*wrap(arguments[: len(types)][: _argument_count(slot)]))
            except Exception:
                sys.excepthook(*sys.exc_info())

        signal.connect(relay)
        return True


class Class:
    def __init__(self, target):
        self._target = target

    def __call__(self, *arguments, **keywords):
        return _callable(self._target, self._target.__name__)(*arguments, **keywords)

    def __getattr__(self, name):
        member = getattr(self._target, name)
        if isinstance(member, type):
            raise AttributeError(f"Name {name}'s values on {self._target.__name__} itself")
        return _callable(member, name) if callable(member) else member

    def __mro_entries__(self, bases):
        raise TypeError(f"Do not subclass {self._target.__name__}")


def qt_module():
    """The `qt` module, which holds every Qt class in one namespace."""
    module = ModuleType("qt")
    for source in (QtCore, QtGui, QtWidgets):
        for name, member in vars(source).items():
            if name.startswith("Q") and isinstance(member, type):
                setattr(module, name, Class(member))
    return module
