"""`urnproof.law`: the exact law of an outcome or a statistic."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from urnproof.api.query import Query, public
from urnproof.api.written import Written
from urnproof.enumerate import queries
from urnproof.exact.errors import InputError, nearest
from urnproof.exact.formula import OUTCOMES, Expr
from urnproof.exact.numbers import Value
from urnproof.exact.processes import Process
from urnproof.exact.ratio import Ratio
from urnproof.exact.sorts import CONDITION, NUMBER, sort
from urnproof.inputs import Count, Values, read_count, reading, workers
from urnproof.plots import check_plot_path

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from urnproof.proofs.writeup.document import Document

METHODS = ("lumped", "exhaustive")


@dataclass(frozen=True, eq=False, repr=False)
class Law(Written, Mapping[Any, Any]):
    """Each possible value, in order, to its probability.

    A probability is a Fraction, or a SymPy expression if a parameter was left symbolic.
    """

    what: Expr
    process: Process
    n: int
    given: Expr | None
    steps: int | None
    symbolic: bool
    rows: dict[Any, Value]  # as the engine gives them, which is how they are printed

    @cached_property
    def _table(self) -> dict[Any, Any]:
        if not self.symbolic and len(self.rows) > 1:  # then each is a Fraction already
            return self.rows
        return {
            public(key) if isinstance(key, Ratio) else key: public(probability, self.symbolic)
            for key, probability in self.rows.items()
        }

    def __getitem__(self, value: Any) -> Any:
        return self._table[_outcome(value)]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"Law({self._table})"

    def _document(self, most: int | None = None) -> Document:
        from urnproof.proofs.writeup import handouts

        return handouts.law(
            self.what, self.process, self.n, self.rows, self.given, self.steps, most
        )

    def _glance(self) -> Document:
        from urnproof.proofs.writeup.glances import MOST_ROWS

        return self._document(MOST_ROWS)

    def _repr_latex_(self) -> str:
        from urnproof.proofs.writeup import glances

        return glances.law(self.what, self.n, self.rows)


def _outcome(value: Any) -> Any:
    """Lists, as formulas and JSON write an outcome, stand for the tuples."""
    return tuple(map(_outcome, value)) if isinstance(value, list) else value


def law(
    what: str,
    process: str | Process,
    n: Count,
    *,
    given: str | None = None,
    at: Values | None = None,
    steps: Count | None = None,
    plot: str | PathLike[str] | None = None,
    method: Literal["lumped", "exhaustive"] = "lumped",
    jobs: Count = 1,
    executor: Executor | None = None,
) -> Law:
    """The law of an outcome, or of any formula of statistics, after n draws.

    For a chain, `steps` asks for the law after so many steps, and not the stationary one.

    >>> law("K", "hoppe(theta=1)", 3)
    Law({1: Fraction(1, 3), 2: Fraction(1, 2), 3: Fraction(1, 6)})
    >>> law("shape", "hoppe", 2)[1, 1]
    theta/(theta + 1)
    """
    if method not in METHODS:
        raise InputError(f"method must be {' or '.join(METHODS)}.{nearest(method, METHODS)}")
    if plot is not None:
        check_plot_path(plot)
    elapsed = None if steps is None else read_count(steps, "steps", least=0)
    query = Query(process, n, at)
    if query.process is None or query.n is None:
        raise InputError("a law needs a process and a number of draws")
    claims = [query.read(what)]
    if sort(claims[0].formula) != NUMBER and claims[0].formula.op not in OUTCOMES:
        raise InputError(f"{what} is no outcome or statistic; eval gives P(...) of an event")
    condition = None
    if given:
        with reading("given"):
            claims.append(query.read(given))
            if sort(condition := claims[1].formula) != CONDITION:
                raise InputError(f"{given} is not an event, such as K = 2")
    point = query.point(*claims)
    with workers(jobs, executor) as pool:
        try:
            rows = queries.law(
                query.process,
                claims[0].formula,
                point,
                given=condition,
                method=method,
                executor=pool,
                steps=elapsed,
            )
        except queries.NotMade:
            raise InputError(f"the condition has probability 0 at n = {query.n}") from None
    quantity, symbolic = claims[0].statement, len(point) > 1
    found = Law(quantity, query.process, query.n, condition, elapsed, symbolic, rows)
    if plot is not None:
        from urnproof.charts import plot_law

        plot_law(found, plot, what=quantity, process=query.process, n=query.n)
    return found
