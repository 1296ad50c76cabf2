"""A uniform draw whose value is never fixed: a comparison splits its interval in two.

It is not a float, so compiled code cannot read a value from it without asking. NumPy treats it
as an object, and so comes back to these methods, one element at a time.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from itertools import pairwise
from numbers import Real
from typing import Any, NoReturn

from flint import fmpq

from urnproof.enumerate.branches import Interval, Walker

_UFUNCS = ("log", "log1p", "log2", "log10", "exp", "sqrt", "rint")  # NumPy calls these as methods


def uniform(walker: Walker, normal: bool = False) -> Any:
    """A draw from [0, 1); or a normal one, which can serve as a label and no more."""
    draw = walker.uniform()
    if not isinstance(draw, Interval):
        return draw
    draw.normal = normal
    return Uniform(walker, draw, fmpq(1), fmpq(0))


def _refused(use: str) -> Callable[..., NoReturn]:
    def refuse(self: Uniform, *_: Any) -> NoReturn:
        self._walker.lose(f"a uniform draw is {use}")

    return refuse


def _binary(method: Callable[[Uniform, Any], Any]) -> Callable[[Uniform, Any], Any]:
    """Leave arrays to NumPy, and what is no number to Python."""

    def checked(self: Uniform, other: Any) -> Any:
        if isinstance(other, float | int | Uniform | Real):
            return method(self, other)
        return NotImplemented

    return checked


def _comparison(test: Callable[[Any, Any], bool]) -> Callable[[Uniform, Any], Any]:
    def compare(self: Uniform, other: Any) -> Any:
        drawn = isinstance(other, Uniform)
        if test in (operator.eq, operator.ne):
            answer = test(drawn and self.identity() == other.identity(), True)
        elif not drawn and not abs(other) < math.inf:
            answer = test(0.0, other)
        else:
            scale, shift = self._parts(other)
            answer = test(self._sign(self._scale - scale, self._shift - shift), 0)
        numpy = not drawn and hasattr(other, "dtype")  # whose booleans are not Python's
        return other.dtype.type(answer) > 0 if numpy else answer

    return _binary(compare)


class Uniform:
    """scale * U + shift in real arithmetic, where U is uniform on its interval and scale != 0."""

    __slots__ = ("_interval", "_scale", "_shift", "_walker")

    def __init__(self, walker: Walker, interval: Interval, scale: Any, shift: Any) -> None:
        self._walker, self._interval, self._scale, self._shift = walker, interval, scale, shift

    def identity(self) -> tuple[Any, ...]:
        """Equal for two draws just when they are equal with probability 1."""
        return Uniform, id(self._known()), self._scale, self._shift

    def _known(self) -> Interval:
        self._walker.step()
        if self._interval.run != self._walker.run:
            self._walker.lose("a uniform draw is kept from one call to the next")
        return self._interval

    def _bounded(self) -> Interval:
        if self._interval.normal:
            self._walker.lose("a normal draw is used as more than a label")
        return self._known()

    def _parts(self, other: Any) -> tuple[Any, Any]:
        if not isinstance(other, Uniform):
            return 0, self._walker.exact(other)
        if other._interval is not self._interval:
            self._walker.lose("two uniform draws are combined or compared")
        return other._scale, other._shift

    def _factor(self, other: Any) -> Any:
        if isinstance(other, Uniform):
            self._walker.lose("two uniform draws are multiplied or divided")
        return self._walker.exact(other)

    def _with(self, scale: Any, shift: Any) -> Any:
        if not scale:
            self._walker.floats = True
            return float(shift)
        return Uniform(self._walker, self._interval, scale, shift)

    def _split(self, cuts: list[Any]) -> int:
        """Branch on the piece that U lies in, given increasing cuts inside its interval."""
        known = self._interval
        pieces = list(pairwise([known.low, *cuts, known.high]))
        index = self._walker.branch([high - low for low, high in pieces]) if cuts else 0
        known.low, known.high = pieces[index]
        return index

    def _sign(self, scale: Any, shift: Any) -> int:
        """The sign of scale * U + shift. A tie has probability 0."""
        known = self._bounded()
        if not scale:
            return int(shift > 0) - int(shift < 0)
        cut = -shift / scale
        if known.low < cut < known.high:
            self._split([cut])
        return 1 if (known.low >= cut) == (scale > 0) else -1

    def __floor__(self) -> int:
        known = self._bounded()
        low, high = sorted(self._scale * end + self._shift for end in (known.low, known.high))
        first, stop = int(low.floor()), int(high.ceil())
        self._walker.allow(stop - first)
        cuts = sorted((whole - self._shift) / self._scale for whole in range(first + 1, stop))
        index = self._split(cuts)
        return first + index if self._scale > 0 else stop - 1 - index

    def __ceil__(self) -> int:
        return self.__floor__() + 1

    def __trunc__(self) -> int:
        floor = self.__floor__()
        return floor + (floor < 0)

    __int__ = __trunc__

    def __round__(self, digits: int | None = None) -> int:
        if digits is not None:
            self._walker.lose("a uniform draw is rounded to decimal places")
        return int(self._with(self._scale, self._shift + fmpq(1, 2)).__floor__())

    def __neg__(self) -> Any:
        return self._with(-self._scale, -self._shift)

    def __pos__(self) -> Uniform:
        return self

    def __abs__(self) -> Any:
        return self if self > 0 else -self

    def __bool__(self) -> bool:
        return True

    def __deepcopy__(self, _: Any = None) -> Uniform:
        return self

    __copy__ = __deepcopy__

    def _add(self, other: Any) -> Any:
        scale, shift = self._parts(other)
        return self._with(self._scale + scale, self._shift + shift)

    def _subtract(self, other: Any) -> Any:
        scale, shift = self._parts(other)
        return self._with(self._scale - scale, self._shift - shift)

    def _multiply(self, other: Any) -> Any:
        factor = self._factor(other)
        return self._with(self._scale * factor, self._shift * factor)

    def _divide(self, other: Any) -> Any:
        factor = self._factor(other)
        return self._with(self._scale / factor, self._shift / factor)

    def _divmod(self, other: Any) -> tuple[float, Any]:
        whole = self._divide(other).__floor__()
        return float(whole), self._with(self._scale, self._shift - whole * self._factor(other))

    __add__ = __radd__ = _binary(_add)
    __sub__ = _binary(_subtract)
    __rsub__ = _binary(lambda self, other: (-self)._add(other))
    __mul__ = __rmul__ = _binary(_multiply)
    __truediv__ = _binary(_divide)
    __divmod__ = _binary(_divmod)
    __floordiv__ = _binary(lambda self, other: self._divmod(other)[0])
    __mod__ = _binary(lambda self, other: self._divmod(other)[1])
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)

    __float__ = __complex__ = _refused("turned into a float, as by float() or math.log()")
    __pow__ = __rpow__ = _refused("used in a power")
    __rtruediv__ = __rfloordiv__ = __rmod__ = __rdivmod__ = _refused("used as a divisor")
    __repr__ = __str__ = __format__ = __reduce_ex__ = _refused("printed or saved")
    __hash__ = _refused("put in a set, or used as a key")

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        import numpy as np

        if options:
            self._walker.lose("a uniform draw is stored in an array")
        boxed = [np.array(x, object) if isinstance(x, Uniform) else x for x in inputs]
        result = getattr(ufunc, method)(*boxed)
        return np.float64(result) if ufunc in (np.floor, np.ceil, np.trunc) else result

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_") or (not hasattr(float, name) and name not in _UFUNCS):
            raise AttributeError(name)
        self._walker.lose(f"a uniform draw is passed to {name}()")
