"""`urnproof.check` and `urnproof.audit`: claims to verdicts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from urnproof.api.findings import Finding, Report
from urnproof.exact import notation
from urnproof.exact.errors import InputError
from urnproof.exact.processes import Process
from urnproof.inputs import (
    Conditions,
    Count,
    Notation,
    read_conditions,
    read_count,
    require_process,
    workers,
)
from urnproof.proofs.batch import check_entries
from urnproof.proofs.claimfile import audit_entries, read_claims
from urnproof.proofs.entries import Entry
from urnproof.typeset import Outputs, Place

if TYPE_CHECKING:
    from concurrent.futures import Executor

Source = str | os.PathLike[str]
_FILE = re.compile(r"[^=<>]*\.[A-Za-z]+|.*\.(toml|tex)", re.IGNORECASE)


def check(
    claims: Source | Sequence[Source],
    process: str | Process | None = None,
    *,
    where: Conditions = "",
    define: Notation = (),
    up_to: Count | None = None,
    require_proof: bool = False,
    repair: bool = True,
    latex: Place | None = None,
    pdf: Place | None = None,
    fragment: bool = False,
    jobs: Count = 1,
    executor: Executor | None = None,
) -> Finding | Report:
    """Prove a claim for every n, or find its smallest counterexample.

    One formula, in text or LaTeX, gives a Finding. A claim file, a paper or a list of any of
    these gives a Report; there `process` and `where` serve the claims that have none.
    `latex` and `pdf` name files for the proofs and the counterexamples.

    >>> check("E(K) = 1 + (n-1)*u", "simon").verdict
    'proved'
    >>> check("E(K) = n*u", "simon").witness.at["n"]
    1
    """
    sources = _sources(claims)
    require_process(process)
    outputs = Outputs(latex, pdf, fragment, tuple(filter(_is_file, sources)))
    limit = None if up_to is None else read_count(up_to, "up-to")
    defaults = Entry("", process, read_conditions(where), definitions=notation.define(define))
    entries = [_completed(entry, defaults) for source in sources for entry in _entries(source)]
    with workers(jobs, executor) as pool:
        results = check_entries(entries, up_to=limit, repair=repair, executor=pool)
    if not isinstance(claims, str) or _FILE.fullmatch(claims):
        return outputs.written(Report(tuple(results), require_proof))
    if results[0].error is not None:
        raise results[0].error
    return outputs.written(Finding(results[0], require_proof))


def audit(
    source: str | None = None,
    *,
    full: bool = False,
    latex: Place | None = None,
    pdf: Place | None = None,
    fragment: bool = False,
    jobs: Count = 1,
    executor: Executor | None = None,
) -> Report:
    """Check "scalas" or "hanel", or both. The report prints as a table, or with `full` as notes."""
    outputs = Outputs(latex, pdf, fragment)
    entries = audit_entries(None if source is None else str(source))
    with workers(jobs, executor) as pool:
        results = check_entries(entries, executor=pool)
    return outputs.written(Report(tuple(results), as_table=not full))


def _sources(claims: Any) -> list[Source]:
    several = isinstance(claims, Iterable) and not isinstance(claims, str | bytes)
    sources = list(claims) if several else [claims]
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            raise InputError(f"expected a claim as text, or the path of a file, not {source!r}")
    return sources


def _is_file(source: Source) -> bool:
    return not isinstance(source, str) or bool(_FILE.fullmatch(source))


def _entries(source: Source) -> list[Entry]:
    path = os.fspath(source)
    if re.search(r"[/\\]|^\.", path) and os.path.isdir(path):
        raise InputError(f"{path} is a folder: name the claim files or the papers in it")
    if not _is_file(source):
        return [Entry(path)]
    if path.lower().endswith(".toml"):
        return read_claims(path)
    if path.lower().endswith(".tex"):
        from urnproof.proofs.paper import read_paper

        return read_paper(path)
    raise InputError(f"{path}: check reads a formula, a claim file (.toml) or a paper (.tex)")


def _completed(entry: Entry, defaults: Entry) -> Entry:
    return replace(
        entry,
        process=entry.process or defaults.process,
        where=entry.where or defaults.where,
        definitions={**defaults.definitions, **entry.definitions},
        correction=entry.correction and _completed(entry.correction, defaults),
    )
