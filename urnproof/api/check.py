"""`urnproof.check` and `urnproof.audit`: claims to verdicts."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from urnproof.api.findings import Finding, Report
from urnproof.exact import notation
from urnproof.exact.errors import InputError
from urnproof.exact.processes import Process
from urnproof.inputs import Count, Notation, read_count, workers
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
    where: str = "",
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
    sources = [claims] if isinstance(claims, str | os.PathLike) else list(claims)
    outputs = Outputs(latex, pdf, fragment, tuple(filter(_is_file, sources)))
    limit = None if up_to is None else read_count(up_to, "up-to")
    defaults = Entry("", process, where, definitions=notation.define(define))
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
    entries = audit_entries(source)
    with workers(jobs, executor) as pool:
        results = check_entries(entries, executor=pool)
    return outputs.written(Report(tuple(results), as_table=not full))


def _is_file(source: Source) -> bool:
    return not isinstance(source, str) or bool(_FILE.fullmatch(source))


def _entries(source: Source) -> list[Entry]:
    path = os.fspath(source)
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
