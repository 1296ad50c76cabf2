"""Many claims as one report: a summary, the errata, each claim by topic, and the sources."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from urnproof.proofs.entries import Entry, Result, Source, verdict_code
from urnproof.proofs.verdict import CHECKED, REFUTED, UNDECIDED, VERDICTS, Verdict
from urnproof.proofs.writeup.document import (
    Bibliography,
    Block,
    Contents,
    Document,
    Heading,
    Inline,
    Ref,
    Statement,
    Styled,
    Table,
    Words,
    paragraph,
    quoted,
)
from urnproof.proofs.writeup.handouts import remarks, unchecked
from urnproof.proofs.writeup.processes import Processes, legend
from urnproof.proofs.writeup.proof import Writer
from urnproof.proofs.writeup.verdicts import correction_lead, edit_words, verdict_blocks

_SPACE = "\N{NO-BREAK SPACE}"
_MEANINGS = (
    "A claim is proved if urnproof's kernel accepted a proof for its whole domain, and a"
    " cross-check by enumeration or by numbers agreed. Each proof here is told from the steps that"
    " the kernel checked, with routine algebra left out. A claim that is only checked holds on a"
    " finite range, and is not proved. A refuted claim fails at the point that is shown."
)
_LONG = 8  # claims, from which a report has a table of contents


def _status(result: Result) -> str:
    return result.verdict.verdict if result.verdict else "error" if result.error else "definition"


def _name(entry: Entry, place: int) -> str:
    return entry.id or f"claim {place + 1}"


def overview(results: Sequence[Result]) -> Document:
    """A line for each claim, for a notebook."""
    rows = []
    for place, result in enumerate(results):
        entry, verdict = result.entry, result.verdict
        statement = quoted(verdict.claim.statement) if verdict else entry.statement
        status = _status(result) + ", reconstructed" * entry.reconstructed
        rows.append(((_name(entry, place),), (status,), (statement,)))
    return Document((), (Table("llp", (("id",), ("verdict",), ("statement",)), tuple(rows)),))


def report(results: Sequence[Result]) -> Document:
    return _Report(results).document()


class _Report:
    def __init__(self, results: Sequence[Result]) -> None:
        self.results, self.writer = results, Writer(Processes(several=True))
        self.sources = list(dict.fromkeys(result.entry.source for result in results))
        self.refutations: dict[int, str] = {}  # by place, the label of the refuted claim
        self.holding: dict[int, Statement] = {}  # that of the claim, or of its correction

    def document(self) -> Document:
        refuted = [at for at, result in enumerate(self.results) if _status(result) == REFUTED]
        told = {place: self.refutation(place) for place in refuted}
        claims = [block for source in self.sources for block in self.by_topic(source)]
        errata = self.errata(told)
        blocks: list[Block] = [Heading(1, ("Summary",), "summary"), *self.summary()]
        blocks += [Contents()] * (len(self.results) >= _LONG)
        if rules := self.writer.processes.rules():
            claims = [Heading(1, ("The processes",), "processes"), *rules, *claims]
        if notation := legend([*errata, *claims]):
            blocks += [Heading(1, ("Notation",), "notation"), notation]
        cited = [(self.key(x), self.citation(x)) for x in self.sources if x.citation]
        blocks += [*errata, *claims, *[Bibliography(tuple(cited))] * bool(cited)]
        return Document(
            ("An audit of the formulas" if cited else "A check of claims",), tuple(blocks)
        )

    def key(self, source: Source) -> str:
        return f"source{self.sources.index(source)}"

    def citation(self, source: Source) -> str:
        return ". ".join(x.rstrip(".") for x in (source.citation, source.title) if x) + "."

    def title(self, source: Source) -> Words:
        cite = (" ", Ref(self.key(source), "source")) if source.citation else ()
        return (source.title or source.citation or "The claims", *cite)

    def summary(self) -> list[Block]:
        counts = [
            Counter(_status(result) for result in self.results if result.entry.source == source)
            for source in self.sources
        ]
        kinds = [x for x in (*VERDICTS, "error", "definition") if any(own[x] for own in counts)]
        rows = tuple(
            (self.title(source), *((str(own[kind]),) for kind in kinds))
            for source, own in zip(self.sources, counts, strict=True)
        )
        header = ((), *((f"{x}s" if x in ("error", "definition") else x,) for x in kinds))
        blocks: list[Block] = [paragraph(_MEANINGS)]
        blocks += [Table("p" + "c" * len(kinds), header, rows)] if rows else []
        doubtful = [
            (at, result)
            for at, result in enumerate(self.results)
            if _status(result) in (CHECKED, UNDECIDED, "error")
        ]
        if doubtful:
            words: list[Inline] = ["Neither proved nor refuted: "]
            for at, result in doubtful:
                words += [Styled(_name(result.entry, at), "code"), f" (page{_SPACE}"]
                words += [Ref(f"entry{at}", "page"), "), "]
            blocks += [paragraph(*words[:-1], ").")]
        return blocks

    def heading(self, place: int, label: str = "") -> Heading:
        entry = self.results[place].entry
        kind = "" if entry.is_definition else entry.kind
        tags = ", ".join(filter(None, [kind, "reconstructed" * entry.reconstructed]))
        words: list[Inline] = [Styled(_name(entry, place), "code")]
        words += [f": {entry.title}"] if entry.title else []
        return Heading(3, (*words, *[f" ({tags})"] * bool(tags)), label)

    def refutation(self, place: int) -> list[Block]:
        result = self.results[place]
        assert result.verdict is not None
        blocks = verdict_blocks(self.writer, result.verdict)
        self.refutations[place] = _statement(blocks).label
        return [self.heading(place), *blocks, *remarks(result.entry)]

    def errata(self, told: dict[int, list[Block]]) -> list[Block]:
        blocks: list[Block] = [Heading(1, ("Errata and other refutations",), "errata")] * bool(told)
        for source in self.sources:
            places = [place for place in told if self.results[place].entry.source == source]
            if places and self.sources[1:]:
                blocks += [Heading(2, self.title(source), f"errata{self.key(source)}")]
            blocks += [paragraph(source.caveat)] if places and source.caveat else []
            for place in places:
                blocks += [*told[place], *self.correction(place)]
        return blocks

    def correction(self, place: int) -> list[Block]:
        verdict = self.results[place].verdict
        if verdict is None or verdict.correction is None:
            return []
        statement, edit = self.holding[place], edit_words(verdict.correction)
        words: list[Inline] = [Styled("Correction", "bold"), f" ({verdict.correction.verdict}: "]
        words += [f"{statement.kind}{_SPACE}", Ref(statement.label), f", page{_SPACE}"]
        words += [Ref(statement.label, "page"), *(["; with ", *edit] if edit else []), "). "]
        return [paragraph(*words, *statement.body.parts)]

    def by_topic(self, source: Source) -> list[Block]:
        topics: dict[str, list[int]] = {}
        for place, result in enumerate(self.results):
            if result.entry.source == source:
                topics.setdefault(result.entry.topic, []).append(place)
        blocks: list[Block] = [Heading(1, self.title(source), f"claims{self.key(source)}")]
        blocks += [paragraph(source.note)] if source.note else []
        for topic, places in topics.items():
            if topic or len(topics) > 1:
                blocks += [Heading(2, (topic or "Other claims",), f"topic{places[0]}")]
            for place in places:
                blocks += [self.heading(place, f"entry{place}"), *self.entry(place)]
        return blocks

    def entry(self, place: int) -> list[Block]:
        result = self.results[place]
        entry, verdict = result.entry, result.verdict
        if verdict is None:
            return [unchecked(result), *remarks(entry)]
        blocks: list[Block] = []
        if entry.expect and verdict_code(verdict.verdict, entry.expect):
            blocks += [paragraph(Styled(f"Expected to be {entry.expect}.", "bold"))]
        if verdict.verdict == REFUTED:
            label = self.refutations[place]
            words: list[Inline] = [f"As given, this is Claim{_SPACE}", Ref(label)]
            words += [f", which is refuted on page{_SPACE}", Ref(label, "page"), "."]
            blocks += [paragraph(*words, *[" The correction follows."] * bool(verdict.correction))]
        else:
            blocks += [*self.holds(place, verdict), *remarks(entry)]
            blocks += [correction_lead(verdict.correction)] if verdict.correction else []
        return blocks + (self.holds(place, verdict.correction) if verdict.correction else [])

    def holds(self, place: int, verdict: Verdict) -> list[Block]:
        """A proof that rests on lemmas or on induction has its table, and the others are bare."""
        proof = verdict.theorem.proof if verdict.theorem else ()
        deep = len(proof) > 1 or any(lemma.measure is not None for lemma in proof)
        blocks = verdict_blocks(self.writer, verdict, brief=not deep)
        self.holding[place] = _statement(blocks)
        return blocks


def _statement(blocks: Sequence[Block]) -> Statement:
    return next(block for block in blocks if isinstance(block, Statement))
