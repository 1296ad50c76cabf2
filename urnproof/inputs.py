"""Read the options that commands and functions share: counts, formulas, values and workers."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import TYPE_CHECKING, Any

from urnproof.exact.claims import read_process
from urnproof.exact.errors import InputError, LimitError, Undefined, Unevaluated
from urnproof.exact.evaluate import evaluate
from urnproof.exact.formula import Expr, num
from urnproof.exact.parse import Definition, parse, parse_list
from urnproof.exact.processes import Process

if TYPE_CHECKING:
    from concurrent.futures import Executor

Count = int | str
Number = int | float | Fraction | str
Values = str | Mapping[str, Number]
Notation = str | Iterable[str] | Mapping[str, str]
Conditions = str | Sequence[str] | None
MAX_COUNT = 10**18
MAX_JOBS = 256
_GROUPED = re.compile(r"[1-9]\d{0,2}([,_]\d{3})+")


@contextmanager
def reading(role: str) -> Iterator[None]:
    """Name the option in any complaint about it."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"in {role}, {error}") from None
    except (Undefined, Unevaluated) as error:
        raise InputError(f"{role} has no exact value: {error}") from None


def read_count(value: Count | Expr, role: str, *, least: int = 1, most: int = MAX_COUNT) -> int:
    """A whole number, given as one or as a formula.

    >>> read_count("10^5", "n"), read_count("1e3", "n"), read_count("20,000", "n")
    (100000, 1000, 20000)
    """
    if isinstance(value, str) and _GROUPED.fullmatch(value):
        value = re.sub("[,_]", "", value)
    with reading(role):
        count = evaluate(read_formula(value))
    if not isinstance(count, int) or count < least:
        raise InputError(f"{role} must be a whole number of at least {least}")
    if count > most:
        raise LimitError(f"{role} must be at most {most:,}")
    return count


def read_formula(value: Any) -> Expr:
    """Text or a Python number as a formula. A float means the decimal that Python prints."""
    if isinstance(value, Expr):
        return value
    if isinstance(value, str):
        return parse(value)
    if isinstance(value, Rational) and not isinstance(value, bool):
        return num(Fraction(operator.index(value.numerator), operator.index(value.denominator)))
    if isinstance(value, Real | Decimal):
        with suppress(ValueError):  # infinite, not a number, or a truth value
            return num(Fraction(str(value)))
    raise InputError(f"expected a number or a formula as text, not {value!r}")


def require_formula(value: Any) -> None:
    if not isinstance(value, str | Expr):
        raise InputError(f'expected a formula as text, such as "E(K)", not {_shown(value)}')


def require_process(value: Any) -> None:
    if not isinstance(value, str | Process | None):
        raise InputError(f'expected a process, such as "hoppe(theta=1)", not {_shown(value)}')


def given_process(value: Any, definitions: Mapping[str, Definition] | None = None) -> Process:
    if value is None:
        raise InputError('give a process, such as "hoppe(theta=1)"')
    require_process(value)
    return read_process(value, definitions)


def read_conditions(where: Conditions) -> str:
    """A domain as one text.

    >>> read_conditions(["1 <= i <= n", "u < 1/2"])
    '1 <= i <= n, u < 1/2'
    """
    parts: Any = where if isinstance(where, list | tuple) else ["" if where is None else where]
    for part in parts:
        if not isinstance(part, str):
            raise InputError(f'where takes text, such as "1 <= i <= n", not {_shown(part)}')
    return ", ".join(filter(None, parts))


def _shown(value: Any) -> str:
    return f"{value!r:.60} ({type(value).__name__})"


def read_values(at: Values | None) -> dict[str, Expr]:
    """Rational values for names, from a mapping or from text.

    >>> read_values("i=2, u=0.25")
    {'i': 2, 'u': 1/4}
    """
    values: dict[str, Expr] = {}
    with reading("at"):
        if isinstance(at, str):
            equations = parse_list(at)
            if any(equation.op != "=" for equation in equations):
                raise InputError('write each value as name=number, such as "i=2, u=1/3"')
            pairs = [equation.args for equation in equations]
        elif isinstance(at, Mapping | None):
            pairs = [(parse(str(word)), read_formula(x)) for word, x in (at or {}).items()]
        else:
            raise InputError(f'expected a mapping, or text such as "i=2, u=1/3", not {_shown(at)}')
        for word, formula in pairs:
            if word.op != "name":
                raise InputError(f"{word} is not a name that can be given a value")
            if word.value in values:
                raise InputError(f"{word} is given twice")
            value = evaluate(formula)
            if not isinstance(value, int | Fraction):
                raise InputError(f"{word} must be a rational number, not {formula}")
            values[word.value] = num(value)
    return values


@contextmanager
def workers(jobs: Count, executor: Executor | None = None) -> Iterator[Executor | None]:
    """The caller's executor, or else a pool of `jobs` processes, or None for one job."""
    count = read_count(jobs, "jobs", most=MAX_JOBS)
    if executor is not None or count == 1:
        yield executor
        return
    import multiprocessing
    import signal
    from concurrent.futures import ProcessPoolExecutor

    # Workers ignore Ctrl-C, which would have each print a traceback. The parent ends them.
    others = set(multiprocessing.active_children())
    deaf = (signal.SIGINT, signal.SIG_IGN)
    with ProcessPoolExecutor(count, initializer=signal.signal, initargs=deaf) as pool:
        try:
            yield pool
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise
