"""Check many entries, each after those that it uses, on any executor."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from urnproof.exact.errors import InputError, InternalError, nearest
from urnproof.exact.progress import report
from urnproof.proofs.check import check_claim
from urnproof.proofs.claimfile import audit_entries
from urnproof.proofs.entries import Entry, Result
from urnproof.proofs.kernel.rules import Theorem

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future


def audit(source: str | None = None, *, executor: Executor | None = None) -> list[Result]:
    return check_entries(audit_entries(source), executor=executor)


def check_entries(
    entries: Sequence[Entry],
    *,
    up_to: int | None = None,
    repair: bool = True,
    executor: Executor | None = None,
) -> list[Result]:
    """A result for each entry, in the order given. A bad one has an error, and stops no other."""
    entries, uses = _linked(entries)
    results: dict[int, Result] = {}
    for layer in _layers(uses):
        jobs = [
            (entries[j], _theorems([results[k] for k in uses[j]]), up_to, repair) for j in layer
        ]
        futures = [_submitted(executor, job) for job in jobs] if executor else []
        try:
            for place, j in enumerate(layer):
                try:
                    results[j] = futures[place].result() if futures else check_entry(*jobs[place])
                except Exception as error:
                    results[j] = _failed(entries[j], InternalError(f"its worker failed: {error!r}"))
                report("claims", len(results), len(entries))
        finally:
            for future in futures:
                future.cancel()
    return [results[j] for j in range(len(entries))]


def _submitted(executor: Executor, job: tuple[Any, ...]) -> Future[Result]:
    from concurrent.futures import BrokenExecutor, Future

    try:
        return executor.submit(check_entry, *job)
    except BrokenExecutor as error:  # a worker died on an earlier claim
        failed: Future[Result] = Future()
        failed.set_exception(error)
        return failed


def check_entry(
    entry: Entry, using: Sequence[Theorem] = (), up_to: int | None = None, repair: bool = True
) -> Result:
    if entry.is_definition and not entry.error:
        return Result(entry)
    try:
        reach = entry.up_to if up_to is None else up_to
        wanted = repair and entry.correction is None
        verdict = check_claim(entry.claim(), up_to=reach, using=using, repair=wanted)
    except (InputError, InternalError) as error:
        return _failed(entry, error)
    except Exception as error:
        return _failed(entry, InternalError(f"{type(error).__name__}: {error}"))
    if entry.correction is None:
        return Result(entry, verdict)
    corrected = check_entry(entry.correction, using, up_to, False)
    if corrected.error is not None:
        text = str(corrected.error).removeprefix(f"{entry.place}: ")
        corrected = _failed(entry.correction, type(corrected.error)(f"in its correction, {text}"))
    return Result(entry, replace(verdict, correction=corrected.verdict), corrected=corrected)


def needed(entry: Entry, entries: Sequence[Entry]) -> list[Entry]:
    """The entry, last, after all that it uses."""
    by_id = {other.id: other for other in reversed(entries) if other.file == entry.file}
    found = [entry]
    for user in found:
        found += [
            by_id[x] for x in dict.fromkeys(user.uses) if x in by_id and by_id[x] not in found
        ]
    return found[::-1]


def _failed(entry: Entry, error: Exception) -> Result:
    kind = InputError if isinstance(error, InputError) else InternalError
    return Result(entry, error=kind(f"{entry.place}: {error}" if entry.place else str(error)))


def _theorems(results: Sequence[Result]) -> list[Theorem]:
    """Only what is proved can be used: a claim, or the correction that its file gives."""
    verdicts = (x.verdict for result in results for x in (result, result.corrected) if x)
    return [verdict.theorem for verdict in verdicts if verdict and verdict.theorem]


def _linked(given: Sequence[Entry]) -> tuple[list[Entry], list[list[int]]]:
    """The entries, with an error in each whose `uses` cannot be met, and what the others use."""
    entries, uses = list(given), [list[int]() for _ in given]
    places = {(entry.file, entry.id): j for j, entry in reversed(list(enumerate(entries)))}
    for j, entry in enumerate(entries):
        for word in entry.uses:
            if word and (entry.file, word) in places:
                uses[j].append(places[entry.file, word])
            elif not entries[j].error:
                hint = nearest(word, (known for file, known in places if file == entry.file))
                entries[j] = replace(
                    entry, error=f"it uses {word}, and no claim has that id.{hint}"
                )
    if any(uses):
        import networkx as nx

        graph = nx.DiGraph((j, k) for j, used in enumerate(uses) for k in used)
        for group in map(sorted, nx.strongly_connected_components(graph)):
            if group[1:] or group[0] in uses[group[0]]:
                circle = [entries[j].id for j, _ in nx.find_cycle(graph.subgraph(group))]
                error = f"claims use each other in a circle: {' uses '.join([*circle, circle[0]])}"
                for j in group:
                    entries[j], uses[j] = replace(entries[j], error=error), []
    return entries, uses


def _layers(uses: Sequence[Sequence[int]]) -> list[list[int]]:
    if not any(uses):
        return [list(range(len(uses)))]
    import networkx as nx

    graph = nx.DiGraph((k, j) for j, used in enumerate(uses) for k in used)
    graph.add_nodes_from(range(len(uses)))
    return [sorted(layer) for layer in nx.topological_generations(graph)]
