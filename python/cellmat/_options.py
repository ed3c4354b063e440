"""What the classes share: the core's options as attributes, and the life of its object."""

import numbers
import os
import threading
import weakref
from collections.abc import Sequence
from typing import Any, ClassVar, Generic, TypeVar, cast, overload

import numpy as np

from . import _core
from ._hints import Self, dataclass_transform

Value = bool | int | float | str
T = TypeVar("T", bound=Value)
Core = TypeVar("Core", bound="_core._Placed")

_PLACEMENT = ("backend", "threads", "cuda_device_id")
_CHANNEL_ORDERS = ("bgr", "rgb")


def checked(name: str, value: object, like: T) -> T:
    """`value` as a plain value of the type of `like`."""
    is_switch = isinstance(value, bool | np.bool_)
    if isinstance(like, bool):
        fits, allowed = is_switch, "True or False"
    elif isinstance(like, int):
        fits, allowed = isinstance(value, numbers.Integral) and not is_switch, "a whole number"
    elif isinstance(like, float):
        fits, allowed = isinstance(value, numbers.Real) and not is_switch, "a number"
    else:
        fits, allowed = isinstance(value, str), "a string"
    if not fits:
        raise TypeError(f"{name} is {value!r}; it must be {allowed}")
    if isinstance(value, numbers.Integral) and int(value).bit_length() > 63:
        raise ValueError(f"{name} is {value}; it must have at most 63 bits")
    return cast(T, cast(Any, type(like))(value))


def within(name: str, value: int, least: int, most: int = 2**31 - 1) -> int:
    if not least <= checked(name, value, 0) <= most:
        raise ValueError(f"{name} is {value}; it must be from {least} to {most}")
    return int(value)


def index_of(name: str, value: str, choices: Sequence[str]) -> int:
    if checked(name, value, "") not in choices:
        raise ValueError(f"{name} is {value!r}; it must be one of {', '.join(choices)}")
    return choices.index(value)


class Option(Generic[T]):
    """An attribute for the core's option of the same name, which has its default and limits."""

    def __init__(self, doc: str = "") -> None:
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: "Configured[Any]", owner: type) -> T: ...
    def __get__(self, instance: "Configured[Any] | None", owner: type) -> Self | T:
        return self if instance is None else cast(T, instance._get(self._name))

    def __set__(self, instance: "Configured[Any]", value: T) -> None:
        instance.set(**{self._name: value})


@dataclass_transform(kw_only_default=True, eq_default=False)
class TakesItsOptions:
    """Tells type checkers that a subclass's attributes are its keyword arguments too."""


class Configured(TakesItsOptions, Generic[Core]):
    _capability: ClassVar[_core.Capability]

    def __init_subclass__(cls, capability: _core.Capability | None = None) -> None:
        """Gives a class that is complete its own attributes, with the core's help."""
        super().__init_subclass__()
        if capability is None:
            return
        cls._capability = capability
        for name, info in _core.Options(capability).describe().items():
            one_of = f" One of {', '.join(info.choices)}." if info.choices else ""
            only_if = f" It applies only if {info.condition}." if info.condition else ""
            usual = f" By default, {info.default!r}."
            option: Option[Value] = Option(info.help + one_of + usual + only_if)
            option.__set_name__(cls, name)
            setattr(cls, name, option)

    def __init__(self, **options: Value) -> None:
        self._options = _core.Options(self._capability)
        self._lock = threading.RLock()
        self._made: tuple[Core, _core.Options] | None = None
        self.set(**options)
        self._options.require_effective()
        _alive.add(self)

    def set(self, **options: Value) -> None:
        """Changes several options, or raises and changes none. `preset` comes first."""
        for name, value in options.items():
            if not isinstance(getattr(type(self), name, None), Option):
                known = ", ".join(self.options)
                raise TypeError(f"there is no option {name!r}; the options are {known}")
            options[name] = checked(name, value, self._options.get(name))
        self._options = self._options.changed(options)

    @property
    def options(self) -> dict[str, Value]:
        """Every option, as the constructor and `set` take them."""
        return {name: self._options.get(name) for name in self._options.describe()}

    @property
    def active_backend(self) -> str:
        """Where the work runs: "cpu" or "cuda"."""
        with self._lock:
            return self._engine().backend()

    def __setattr__(self, name: str, value: object) -> None:
        is_ours = type(self).__module__.startswith(__package__ + ".")
        if is_ours and not name.startswith("_") and not hasattr(type(self), name):
            raise AttributeError(f"{type(self).__name__} has no option {name!r}")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(self._arguments())})"

    def __getstate__(self) -> dict[str, Any]:
        return self.options | self._options.stored()

    def __setstate__(self, state: dict[str, Any]) -> None:
        names = _core.Options(self._capability).describe()
        cast(Any, self).__init__(**{key: state[key] for key in state if key not in names})
        stored = {key: state[key] for key in state if key in names}
        self._options = self._options.changed(stored, are_stored=True)

    def _arguments(self) -> list[str]:
        """Those that make this object from the defaults."""
        default = _core.Options(self._capability)
        preset = {name: value for name, value in self.options.items() if name == "preset"}
        plain = default.changed(preset)
        return [
            f"{name}={value!r}"
            for name in default.describe()
            if (value := self._get(name)) != (default if name in preset else plain).get(name)
        ]

    def _get(self, name: str) -> Value:
        return self._options.get(name)

    def _abandon_core(self) -> None:
        self._made = None

    def _make(self, options: _core.Options) -> Core:
        raise NotImplementedError

    def _configure(self, core: Core, options: _core.Options) -> None:
        """Hands changed options to a core object that holds them."""

    def _engine(self) -> Core:
        """The core's object, made when it is first needed. The caller holds the lock."""
        options, made = self._options, self._made
        if made and made[1] is options:
            return made[0]
        options.require_effective()
        if made and all(made[1].get(name) == options.get(name) for name in _PLACEMENT):
            core = made[0]
            self._configure(core, options)
        else:
            core = self._make(options)
        self._made = core, options
        return core


_alive: "weakref.WeakSet[Configured[Any]]" = weakref.WeakSet()
_interrupted: list[dict[str, Any]] = []


def _recover_from_fork() -> None:
    """A thread that was in a call is gone, and has left its lock held and its core half done."""
    for each in _alive:
        if each._lock.acquire(blocking=False):
            each._lock.release()
        else:
            _interrupted.append(vars(each).copy())  # It is not safe even to free.
            each._lock = threading.RLock()
            each._abandon_core()


os.register_at_fork(after_in_child=_recover_from_fork)

Estimating = TypeVar("Estimating", bound="_core._Estimator")


class Estimator(Configured[Estimating]):
    """Stereo, flow, interpolation and superpixels."""

    channel_order: Option[str] = Option(
        "Of colour images and pictures: 'bgr', the default, or 'rgb'."
    )

    def __init__(self, **options: Value) -> None:
        self._is_rgb = False
        super().__init__(**options)

    def set(self, **options: Value) -> None:
        order = cast(str, options.pop("channel_order", self.channel_order))
        is_rgb = index_of("channel_order", order, _CHANNEL_ORDERS) == 1
        super().set(**options)
        self._is_rgb = is_rgb

    @property
    def options(self) -> dict[str, Value]:
        return super().options | {"channel_order": self.channel_order}

    def reset(self) -> None:
        """Forgets the last frame, as at a cut."""
        with self._lock:
            self._engine().reset()

    def _get(self, name: str) -> Value:
        return _CHANNEL_ORDERS[self._is_rgb] if name == "channel_order" else super()._get(name)

    def _arguments(self) -> list[str]:
        return super()._arguments() + ["channel_order='rgb'"] * self._is_rgb

    def _configure(self, core: Estimating, options: _core.Options) -> None:
        core.configure(options)


Searching = TypeVar("Searching", bound="_core.Stereo | _core.Flow")


class LocalSearch(Estimator[Searching]):
    """Stereo and flow."""

    def energies(self) -> list[tuple[int, int, int]]:
        """The level, number and energy of each round of the last search, if they were recorded."""
        with self._lock:
            return self._engine().energies()
