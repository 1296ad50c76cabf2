"""The max-ent method of Hanel, Corominas-Murtra and Thurner on a user's own Pólya urn."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from urnproof.exact.errors import InputError, LimitError
from urnproof.exact.parse import parse_list
from urnproof.exact.processes import Process
from urnproof.inputs import Count, Number, given_process, read_count, read_values, reading
from urnproof.proofs.maxent.analysis import MaxEnt, analyse
from urnproof.proofs.maxent.urn import MAX_COLOURS

Counts = str | Iterable[Count]
MAX_RANKS = 10_000


def maxent(
    process: str | Process,
    n: Count,
    *,
    sizes: Counts | None = None,
    lam: Number = 1,
    counts: Counts | None = None,
    ranks: Counts | None = None,
) -> MaxEnt:
    """The paper's predictions for n draws from a Pólya urn, beside the urn's own values.

    The functionals are taken at the histogram `sizes`, by default a mode, with `lam` for the
    paper's lambda. The distributions are given at `counts` and `ranks`, by default a few of each.

    >>> maxent("polya(a=[2, 2, 5], delta=1)", 3).modes.first()
    (0, 0, 3)
    """
    offset = read_values({"lambda": lam})["lambda"].value
    if offset <= 0:
        raise InputError("lambda must be positive")
    return analyse(
        given_process(process),
        read_count(n, "n"),
        sizes=_read_counts(sizes, "sizes", 0, MAX_COLOURS),
        lam=offset,
        counts=_read_counts(counts, "counts", 0, MAX_COLOURS),
        ranks=_read_counts(ranks, "ranks", 1, MAX_RANKS),
    )


def _read_counts(values: Counts | None, role: str, least: int, longest: int) -> list[int] | None:
    """Whole numbers from a sequence, or from text such as "1, 10, 50" or "[3, 0, 1]"."""
    if values is None:
        return None
    if isinstance(values, str):
        with reading(role):
            items = parse_list(values)
        values = map(str, items[0].args if len(items) == 1 and items[0].op == "list" else items)
    if not isinstance(values, Iterable):
        raise InputError(f"{role} must be a list of whole numbers")
    entries = list(islice(values, longest + 1))
    if len(entries) > longest:
        raise LimitError(f"{role} takes at most {longest:,} entries")
    return [read_count(entry, f"each of {role}", least=least) for entry in entries]
