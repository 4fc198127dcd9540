"""PyQt5 made to behave like PythonQt, the binding that Slicer has, and to refuse what only PyQt5 allows.

Where PythonQt merely prints a warning, as for a misspelt signal, this raises.
"""

import functools
import inspect
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, ClassVar

from PyQt5 import QtCore, sip

_PYQT_ONLY = ("pyqt", "PYQT")
_HIDDEN_BY_METHOD = {("QTimer", "singleShot")}
_COERCIONS: dict[str, Callable[[Any], Any]] = {"QString": str, "int": int}
_DIALOGS_WITHOUT_TUPLES = ("QFileDialog", "QInputDialog")


def make_module(name: str, *sources: Any) -> ModuleType:
    """A module such as `qt`, with the classes of these PyQt5 modules or namespaces."""

    def find(attribute: str) -> Any:
        for source in sources:
            if isinstance(native := getattr(source, attribute, None), type) and not attribute.startswith(
                _PYQT_ONLY
            ):
                return wrap_class(native)
        raise AttributeError(f"module {name!r} has no attribute {attribute!r}")

    module = ModuleType(name)
    vars(module).update(__getattr__=find, Signal=QtCore.pyqtSignal)
    return module


@functools.cache
def wrap_class(native_class: type) -> Any:
    return _WrapperType(native_class.__name__, (Wrapper,), {"_native_class": native_class, "_sealed": True})


def wrap(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(wrap, value))
    if not isinstance(value, sip.simplewrapper) or (hasattr(value, "__or__") and hasattr(value, "__int__")):
        return value  # plain values, and flags
    wrapper = object.__new__(wrap_class(value.__class__))
    vars(wrapper)["_native"] = value
    return wrapper


def native(value: Any) -> Any:
    """The PyQt5 object behind a wrapper, for tests that press keys and buttons."""
    return value._native if isinstance(value, Wrapper) else value


class _WrapperType(type):
    _native_class: type

    def __getattr__(cls, name: str) -> Any:
        member = getattr(cls._native_class, name)
        if isinstance(member, type) or not callable(member):
            return member  # an enum, or one of its values
        if cls.__name__ in _DIALOGS_WITHOUT_TUPLES and name.startswith("get"):
            return lambda *arguments: _first(_call(member, *arguments))
        return functools.partial(_call, member)


class Wrapper(metaclass=_WrapperType):
    _native_class: ClassVar[type] = object
    _native: Any

    def __init_subclass__(cls) -> None:
        """A Python subclass may have attributes and signals of its own."""
        signals = {name: value for name, value in vars(cls).items() if isinstance(value, QtCore.pyqtSignal)}
        if signals:
            cls._native_class = type(cls.__name__, (cls._native_class,), signals)
        for name in signals:
            delattr(cls, name)

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        vars(self)["_native"] = native(_call(self._native_class, *arguments, **keywords))

    def __getattr__(self, name: str) -> Any:
        if self._property(name):
            return wrap(self._native.property(name))
        member = getattr(self._native, name)
        if isinstance(member, QtCore.pyqtBoundSignal):
            return _Signal(
                self._native, next(s for s in _signatures(self._native) if s.startswith(f"{name}("))
            )
        if name.startswith("set") and (target := self._property(name[3:4].lower() + name[4:])):
            return lambda first, *others: _call(member, first if others else _coerce(target, first), *others)
        return functools.partial(_call, member) if callable(member) else member

    def __setattr__(self, name: str, value: Any) -> None:
        if target := self._property(name):
            if not target.write(self._native, _coerce(target, value)):
                raise AttributeError(f"Property {name!r} of {type(self).__name__} does not accept {value!r}")
        elif "_sealed" in vars(type(self)) or hasattr(self._native, name):
            raise AttributeError(f"{type(self).__name__} has no property {name!r}")
        else:
            vars(self)[name] = value

    def __eq__(self, other: object) -> bool:
        return self._native == native(other)

    def __hash__(self) -> int:
        return hash(self._native)

    def connect(self, signature: str, slot: Callable[..., Any]) -> bool:
        return _Signal(self._native, signature).connect(slot)

    def disconnect(self, signature: str, slot: Callable[..., Any]) -> bool:
        return _Signal(self._native, signature).disconnect(slot)

    def _property(self, name: str) -> QtCore.QMetaProperty | None:
        if not isinstance(self._native, QtCore.QObject) or (type(self).__name__, name) in _HIDDEN_BY_METHOD:
            return None
        meta = self._native.metaObject()
        index = meta.indexOfProperty(name)
        return meta.property(index) if index >= 0 else None


class _Signal:
    """One overload of a signal. It cannot be indexed."""

    def __init__(self, sender: Any, signature: str) -> None:
        self._signature = QtCore.QMetaObject.normalizedSignature(signature).data().decode()
        if self._signature not in _signatures(sender):
            raise ValueError(f"{type(sender).__name__} has no signal {signature}")
        name, _, types = self._signature.removesuffix(")").partition("(")
        self._argument_count = len(types.split(",")) if types else 0
        self._bound = getattr(sender, name)[str] if types == "QString" else getattr(sender, name)
        self._relays = vars(sender).setdefault("_relays", {})

    def connect(self, slot: Callable[..., Any]) -> bool:
        count = min(self._argument_count, _accepted_arguments(slot))

        def relay(*arguments: Any) -> None:
            try:
                slot(*wrap(arguments[:count]))
            except Exception:  # it never reaches the code that emitted the signal
                sys.excepthook(*sys.exc_info())

        self._relays[self._signature, slot] = self._bound.connect(relay)
        return True

    def disconnect(self, slot: Callable[..., Any]) -> bool:
        self._bound.disconnect(self._relays.pop((self._signature, slot)))
        return True

    def emit(self, *arguments: Any) -> None:
        _call(self._bound.emit, *arguments)


def _signatures(sender: Any) -> list[str]:
    """In the order of declaration. An imitated widget lists the C++ signatures that PyQt5 cannot express."""
    meta = sender.metaObject()
    methods = [meta.method(index) for index in range(meta.methodCount())]
    signals = [m.methodSignature().data().decode() for m in methods if m.methodType() == m.Signal]
    return [*getattr(sender, "CPP_SIGNALS", ()), *signals]


def _accepted_arguments(slot: Callable[..., Any]) -> int:
    """PythonQt can count the parameters of functions and methods only. Anything else gets every argument."""
    if (
        not (inspect.isfunction(slot) or inspect.ismethod(slot))
        or slot.__code__.co_flags & inspect.CO_VARARGS
    ):
        return sys.maxsize
    return slot.__code__.co_argcount - inspect.ismethod(slot)


def _call(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    if keywords:
        raise ValueError("PythonQt takes no keyword arguments")
    return wrap(function(*map(native, arguments)))


def _coerce(target: QtCore.QMetaProperty, value: Any) -> Any:
    return _COERCIONS.get(target.typeName(), native)(value)


def _first(answer: Any) -> Any:
    return answer[0] if isinstance(answer, tuple) else answer
