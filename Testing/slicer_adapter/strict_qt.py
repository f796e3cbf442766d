"""Slicer's `qt` module, played by PyQt5, refusing what PythonQt refuses.

Properties are values, plain objects take no new attributes, nothing takes keywords, lists come back as tuples and
signals are named by their C++ signature. Where PythonQt fails silently this fails aloud: a wrong signature raises, and
an exception in a slot reaches `sys.excepthook`.
"""

import inspect
from functools import cache

from PyQt5 import QtCore, QtGui, QtTest, QtWidgets, sip

# PyQt's own additions, and threads, which starve in Slicer.
_ABSENT = {"pyqtSignal", "pyqtSlot", "pyqtProperty", "QThread", "QThreadPool"}
# Found by running the panel under PythonQt itself: return types that it cannot convert, and a property that a static
# method of the same name hides.
_UNCALLABLE = {"fontMetrics", "fontInfo"}
_HIDDEN_PROPERTIES = {"singleShot"}


def native(value):
    """The PyQt object behind a wrapper."""
    if isinstance(value, list | tuple):
        return [native(item) for item in value]
    if isinstance(value, _Wrapper):
        return value.__dict__["_native"]
    return value


def _wrapped(value):
    if isinstance(value, list):
        return tuple(_wrapped(item) for item in value)
    if isinstance(value, sip.simplewrapper):
        if hasattr(value, "__int__"):  # Flags are plain numbers.
            return int(value)
        wrapper = object.__new__(_wrapper_class(type(value)))
        wrapper.__dict__["_native"] = value
        return wrapper
    return value


def _callable(function):
    def call(*arguments, **keywords):
        if keywords:
            raise ValueError("PythonQt takes no keyword arguments")
        return _wrapped(function(*native(arguments)))

    return call


def _property(target, name):
    if name in _HIDDEN_PROPERTIES:
        return None
    if isinstance(target, QtCore.QObject) and (index := target.metaObject().indexOfProperty(name)) >= 0:
        return target.metaObject().property(index)
    return None


def _argument_count(slot):
    """PythonQt drops the arguments that a function or method has no room for, but gives all to anything else."""
    if not inspect.isfunction(getattr(slot, "__func__", slot)) or slot.__code__.co_flags & inspect.CO_VARARGS:
        return None
    return slot.__code__.co_argcount - inspect.ismethod(slot)


class _StaticMembers(type):
    def __getattr__(cls, name):
        member = getattr(cls._native_class, name)
        return _callable(member) if inspect.isbuiltin(member) else member


class _Wrapper(metaclass=_StaticMembers):
    _native_class = object

    def __init__(self, *arguments, **keywords):
        self.__dict__["_native"] = native(_callable(self._native_class)(*arguments, **keywords))

    def __getattr__(self, name):
        target = native(self)
        if _property(target, name):
            return _wrapped(target.property(name))
        if name in _UNCALLABLE:
            raise ValueError(f"PythonQt does not know the return type of {name}()")
        member = getattr(target, name)
        if isinstance(member, QtCore.pyqtBoundSignal):
            raise AttributeError(f'Connect by signature, as in connect("{name}()", slot), so that overloads are exact')
        return _callable(member) if callable(member) else member

    def __setattr__(self, name, value):
        target = native(self)
        if declared := _property(target, name):
            if type(value).__module__ == "numpy" or not declared.write(target, native(value)):
                raise AttributeError(f"Property '{name}' does not accept {value!r}")
        elif "_native_class" in vars(type(self)) or hasattr(target, name):
            raise AttributeError(f"'{name}' cannot be set on {type(self).__name__}")
        else:
            object.__setattr__(self, name, value)

    def __eq__(self, other):
        return native(self) == native(other)

    def __hash__(self):
        return id(native(self))

    def connect(self, signature, slot):
        target = native(self)
        if target.metaObject().indexOfSignal(QtCore.QMetaObject.normalizedSignature(signature).data().decode()) < 0:
            raise TypeError(f"{type(self).__name__} has no signal {signature}")
        name, _, types = signature.rstrip(")").partition("(")
        count = len(types.split(",")) if types else 0
        getattr(target, name).connect(lambda *given: slot(*_wrapped(list(given[:count]))[: _argument_count(slot)]))
        return True


def press_key(widget, key):
    """Not part of `qt`: a key press that goes the way of a real one, past the shortcuts."""
    QtTest.QTest.keyClick(native(widget), key)


@cache
def _wrapper_class(native_class):
    return _StaticMembers(native_class.__name__, (_Wrapper,), {"_native_class": native_class})


def __getattr__(name):
    for module in (QtCore, QtGui, QtWidgets):
        if name.startswith("Q") and name not in _ABSENT and hasattr(module, name):
            return _wrapper_class(getattr(module, name))
    raise AttributeError(f"module 'qt' has no attribute '{name}'")
