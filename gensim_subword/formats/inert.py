"""Reading a pickle without running it: whatever it names is only noted, and never imported.

Arrays and containers are then built from those notes by our own code. NumPy's is not trusted with
them, since a forged dtype would have it take bytes for pointers.
"""

import datetime
import pickle
from argparse import Namespace
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from types import FunctionType, SimpleNamespace
from typing import IO, Any

import numpy as np

_ATOMS = {type(None), bool, int, float, str, bytes, bytearray}
_MAPPINGS = {each.__name__: each for each in (OrderedDict, Counter)}
_FACTORIES = {each.__name__: each for each in (int, float, list, set, dict)}
_BUILTINS = "builtins", "__builtin__"

Name = tuple[str, str]  # a module, and something in it
# These only check their arguments and keep them.
_VALUES: dict[Name, Callable[..., Any]] = {
    **{("datetime", name): getattr(datetime, name) for name in ("date", "datetime")},
    **{("datetime", name): getattr(datetime, name) for name in ("timedelta", "timezone")},
    **{(module, "PosixPath"): Path for module in ("pathlib", "pathlib._local")},
    **{(module, "WindowsPath"): Path for module in ("pathlib", "pathlib._local")},
}
_RECORDS = {("argparse", "Namespace"): Namespace, ("types", "SimpleNamespace"): SimpleNamespace}


class Inert:
    """What a pickle asked to have made. Each name that it gives has a subclass of its own."""

    module = name = ""
    arguments: tuple[Any, ...]
    items: dict[Any, Any]
    state: Any = None

    def __new__(cls, *arguments: Any, **_: Any) -> "Inert":
        made = super().__new__(cls)
        made.arguments, made.items = arguments, {}
        return made

    def __call__(self, *arguments: Any) -> "Inert":
        return type(self)(*arguments)

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        self.items[key] = value

    def extend(self, values: Any) -> None:
        """Of a subclass of `list`, which is never built."""


def stand_in(module: str, name: str) -> type[Inert]:
    return type("Inert", (Inert,), {"module": module, "name": name})


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return stand_in(module, name)


class Unbuilt(Exception):
    """Its message is the name of something that only running code could make."""


class Builder:
    """Builds plain data, and instances of `classes`, which get attributes and no call.

    An attribute that needs anything else is left out, and listed in `skipped`.
    `others` are functions, which are only referred to, and classes that are built whole or not
    at all.
    """

    def __init__(self, classes: Mapping[Name, type], others: Mapping[Name, Any]) -> None:
        self.skipped: dict[str, str] = {}
        self.instances: list[Any] = []
        self._classes, self._others = classes, {**_RECORDS, **others}
        self._built: dict[int, Any] = {}
        self._begun: set[int] = set()

    def load(self, file: IO[bytes]) -> Any:
        return self._build(_Unpickler(file, encoding="latin1").load())

    def _build(self, noted: Any) -> Any:
        if type(noted) in _ATOMS:
            return noted
        if id(noted) not in self._built:
            if id(noted) in self._begun:
                raise Unbuilt("a value that holds itself")
            self._begun.add(id(noted))
            try:
                self._built[id(noted)] = self._build_new(noted)
            finally:
                self._begun.remove(id(noted))
        return self._built[id(noted)]

    def _each(self, values: Any) -> Any:
        return values if set(map(type, values)) <= _ATOMS else list(map(self._build, values))

    def _dict(self, noted: dict[Any, Any]) -> dict[Any, Any]:
        return dict(zip(self._each(noted), self._each(noted.values()), strict=True))

    def _build_new(self, noted: Any) -> Any:
        if type(noted) in (list, tuple, set, frozenset):
            return type(noted)(self._each(noted))
        if type(noted) is dict:
            return self._dict(noted)
        if isinstance(noted, type) and issubclass(noted, Inert):
            if not isinstance(named := self._others.get((noted.module, noted.name)), FunctionType):
                raise Unbuilt(_name(noted))
            return named
        kind, arguments = type(noted), noted.arguments
        if kind.name == "_reconstructor":
            kind = arguments[0]
        if (kind.module, kind.name) in self._classes:
            return self._instance(self._classes[kind.module, kind.name], noted)
        if isinstance(whole := self._others.get((kind.module, kind.name)), type):
            made: Any = whole.__new__(whole)  # type: ignore[call-overload]
            vars(made).update(self._dict(noted.state or {}))
            self.instances.append(made)
            return made
        if (kind.module, kind.name) in _VALUES:
            return _VALUES[kind.module, kind.name](*self._each(arguments))
        if kind.module.partition(".")[0] == "numpy":
            return self._numpy(kind, arguments, noted.state)
        if kind.module == "collections" and kind.name == "defaultdict":
            factory = _FACTORIES.get(arguments[0].name) if arguments else None
            return defaultdict(factory, self._dict(noted.items))
        if kind.module == "collections" and kind.name in _MAPPINGS:
            return _MAPPINGS[kind.name](dict(*self._each(arguments)) | self._dict(noted.items))
        if kind.module in _BUILTINS and kind.name in ("set", "frozenset"):
            return (set if kind.name == "set" else frozenset)(*self._each(arguments))
        if kind.module in _BUILTINS and kind.name == "bytes" and not arguments:
            return b""
        if (kind.module, kind.name) == ("_codecs", "encode"):  # bytes, in protocol 2
            return _bytes(arguments[0])
        raise Unbuilt(_name(kind))

    def _instance(self, kind: type, noted: Inert) -> Any:
        made: Any = object.__new__(kind)
        self._built[id(noted)] = made
        self.instances.append(made)
        for name, value in (noted.state or {}).items():
            try:
                vars(made)[name] = self._build(value)
            except Unbuilt as error:
                self.skipped[name] = str(error)
        return made

    def _numpy(self, kind: type[Inert], arguments: Any, state: Any) -> Any:
        if kind.name == "dtype" and state[3] is None:  # it has no fields
            code = arguments[0] + (str(state[5] // 4) if arguments[0] == "U" else "")
            return np.dtype(str(code)).newbyteorder(state[1])
        if kind.name == "scalar":
            return self._array(arguments[1], arguments[0], (), False)[()]
        if kind.name == "_reconstruct":
            shape, dtype, fortran, content = state[-4:]
            return self._array(content, dtype, shape, fortran)
        if kind.name == "_frombuffer":
            content, dtype, shape, order = arguments[:4]
            return self._array(content, dtype, shape, order == "F")
        raise Unbuilt(_name(kind))

    def _array(self, content: Any, dtype: Any, shape: Any, fortran: bool) -> np.ndarray:
        content, dtype = self._build(content), np.dtype(self._build(dtype))
        if dtype.hasobject:
            return np.fromiter(content, object).reshape(shape)
        flat = np.frombuffer(_bytes(content), dtype) if dtype.itemsize else np.zeros(1, dtype)
        return flat.reshape(shape, order="F" if fortran else "C").copy()


def _bytes(content: Any) -> bytes:
    return content.encode("latin1") if isinstance(content, str) else content


def _name(kind: Any) -> str:
    return f"{kind.module}.{kind.name}"
