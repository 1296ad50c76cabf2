"""A theorem's lemmas and their proofs, in the order in which the kernel checked them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from urnproof.exact.formula import Expr, N, call, conjuncts, is_random, name
from urnproof.proofs.kernel.goal import unequal_orders
from urnproof.proofs.kernel.rules import (
    AlmostSure,
    Asymmetry,
    BySize,
    Cases,
    ChainRule,
    Checker,
    Counting,
    Evaluation,
    Identity,
    Lemma,
    Relabelling,
    Step,
    Symmetry,
    Tangent,
    Theorem,
    Total,
)
from urnproof.proofs.kernel.scope import negation
from urnproof.proofs.kernel.setting import Sequent, Work
from urnproof.proofs.writeup import identities, laws, tables
from urnproof.proofs.writeup.bench import STEPS, Bench
from urnproof.proofs.writeup.document import (
    Block,
    Display,
    Inline,
    Math,
    Paragraph,
    Proof,
    Ref,
    Statement,
    Styled,
    listed,
    paragraph,
    split,
)
from urnproof.proofs.writeup.domains import chained, essential, plain, quantified, sharpened
from urnproof.proofs.writeup.processes import Processes
from urnproof.proofs.writeup.wording import Cite, Parts, displayed

_MOST_SHORT, _MOST_LONG = 6, 2  # cases beside the main one that are written out, by kind
_MOST_NAMED = 5  # of the others, whose conditions are given


@dataclass
class Writer:
    """What one document has set down so far, so that nothing is proved in it twice."""

    processes: Processes = field(default_factory=Processes)
    proved: dict[Sequent, list[Inline]] = field(default_factory=dict)
    work: Work = field(default_factory=lambda: Work(STEPS))
    count: int = 0

    def label(self) -> str:
        self.count += 1
        return f"s{self.count}"

    def theorem(self, theorem: Theorem, statement: Statement) -> list[Block]:
        """This statement of the theorem, the lemmas that are new, and then its own proof."""
        sequents = [lemma.sequent for lemma in theorem.proof]
        blocks: list[Block] = [statement]

        def cite(index: int) -> list[Inline]:
            return self.proved[sequents[index]]

        if sequents[-1] in self.proved:
            return [statement, Proof((paragraph("This is ", *cite(-1), "."),))]
        for index, lemma in enumerate(theorem.proof):
            if lemma.sequent in self.proved and lemma is not theorem.proof[-1]:
                continue
            checker = Checker(sequents[:index], self.work)
            if lemma.measure is not None:
                checker.induction = lemma.sequent, lemma.measure
            bench = Bench(checker, lemma.sequent)
            told = tuple(map(_trimmed, _proof(bench, lemma, cite)))
            if lemma is theorem.proof[-1]:
                stated = statement
                blocks += [Proof(told, statement.label if blocks[1:] else "")]
            else:
                stated = self._lemma(bench)
                blocks += [stated, Proof(told)]
            self.proved[lemma.sequent] = [f"{stated.kind}\N{NO-BREAK SPACE}", Ref(stated.label)]
        return blocks

    def _lemma(self, bench: Bench) -> Statement:
        setting, claim = bench.sequent.setting, bench.sequent.claim
        conditions = [
            plain(bench.public(c), setting.integers) for c in essential(setting, self.work)
        ]
        used = claim.free.union(*(c.free for c in conditions))
        names = [word for word in setting.names if word in used]
        domain = quantified(names, setting.integers, conditions)
        relations = [
            replace(Math(*split(bench.public(part))), setting=setting, checked=part.args)
            for part in conjuncts(claim)
        ]
        lead = self.processes.opening(setting.process if is_random(claim) else None, domain)
        return Statement("Lemma", paragraph(*lead, *displayed(relations, ".")), self.label())


def _trimmed(words: Parts) -> Paragraph:
    last = words[-1]
    return paragraph(*words[:-1], last.rstrip() if isinstance(last, str) else last)


def _proof(bench: Bench, lemma: Lemma, cite: Cite) -> list[Parts]:
    step = lemma.step
    if isinstance(step, Asymmetry):
        inner = Bench(bench.checker, unequal_orders(lemma.sequent, step.first, step.second))
        unequal = conjuncts(inner.sequent.claim)[-1]
        inner = replace(inner, sequent=Sequent(inner.sequent.setting, unequal))
        kind = "sequences are orders of the same draws"
        if "partition" in lemma.sequent.claim.ops:
            kind = "histories give set partitions of the same shape"
        orders = [call("list", *order) for order in (step.first, step.second)]
        lead: Parts = ["Take ", call("=", N, len(step.first)), ". The two "]
        lead += [kind.split(" ", 1)[0], " ", *listed(orders), " ", kind.split(" ", 1)[1], ". "]
        first, *rest = _by_cases(inner, step.step, cite)
        *start, last = [lead + first, *rest]
        return [*start, [*last, "So their probabilities differ. "]]
    told = _by_cases(bench, step, cite)
    leaves = (leaf for _, leaf in _leaves(step) if isinstance(leaf, Identity))
    if lemma.measure is None or all(use.lemma is not None for x in leaves for use in x.uses):
        return told
    measure = bench.public(lemma.measure)
    return [["By induction on ", measure, ". ", *told[0]], *told[1:]]


def _leaves(step: Step, path: tuple[Expr, ...] = ()) -> Iterator[tuple[tuple[Expr, ...], Step]]:
    if isinstance(step, Cases):
        yield from _leaves(step.holds, (*path, step.condition))
        yield from _leaves(step.fails, (*path, negation(step.condition)))
    else:
        yield path, step


@dataclass(frozen=True, eq=False)
class _Case:
    whole: Bench
    path: tuple[Expr, ...]
    bench: Bench
    step: Step

    @property
    def inductive(self) -> bool:
        return None in self.bench.sources

    @cached_property
    def conditions(self) -> list[Inline]:
        return listed(_conditions(self.whole, self.bench, self.path))

    @property
    def narrowness(self) -> tuple[int, int]:
        return len(self.bench.fixed), -len(self.bench.step.uses)


def _by_cases(bench: Bench, step: Step, cite: Cite) -> list[Parts]:
    """The cases that need no hypothesis, then the widest in full, then those beside it."""
    cases = []
    for path, leaf in _leaves(step):
        own = replace(bench.given(*path), step=leaf if isinstance(leaf, Identity) else Identity())
        if not path or own.run(lambda scope: scope.empty) is not True:
            cases.append(_Case(bench, path, own, leaf))
    if len(cases) < 2:
        return [_told(cases[0], cite, True) if cases else ["No point meets the conditions. "]]
    induction = any(case.inductive for case in cases)
    main = min(cases, key=lambda case: (induction and not case.inductive, case.narrowness))
    others = sorted((case for case in cases if case is not main), key=lambda x: x.narrowness)
    counter = bench.checker.induction[1].free if bench.checker.induction else frozenset()
    starts = [case for case in others if counter & case.bench.fixed.keys()] if induction else []
    bases = [case for case in starts if not case.inductive]
    short = [*bases, *(case for case in others if not case.inductive and case not in bases)]
    long = [case for case in others if case.inductive]
    rest = short[_MOST_SHORT:] + long[_MOST_LONG:]

    order = [*short[:_MOST_SHORT], main] if induction else [main, *short[:_MOST_SHORT]]
    paragraphs: dict[object, tuple[Parts, Parts]] = {}
    for case in (*order, *long[:_MOST_LONG]):
        word = "Boundary," if case.inductive else "Base," if case in bases else "Case"
        word = "Step," if case is main and induction else word
        told = _told(case, cite, case is main)
        key = word, *map(_as_read, told)
        if key in paragraphs:  # cases that read alike share a paragraph
            paragraphs[key][0].extend(["; or ", *case.conditions])
        else:
            paragraphs[key] = [Styled(word, "italic"), " ", *case.conditions], told
    found: list[Parts] = [[*heading, ". ", *told] for heading, told in paragraphs.values()]
    if rest[_MOST_NAMED:]:
        found.append([f"The kernel settled the other {len(rest)} cases by the same algebra. "])
    elif rest:
        named = [x for case in rest for x in ("; ", *case.conditions)][1:]
        found.append(["The same algebra settles what remains: ", *named, ". "])
    return found


def _as_read(part: Inline | Display) -> object:
    math = part.math if isinstance(part, Display) else part
    return (math.sides, math.signs) if isinstance(math, Math) else math


def _conditions(whole: Bench, case: Bench, path: tuple[Expr, ...]) -> list[Expr]:
    """What sets a case apart: the values that it fixes, and each bound that no other implies."""
    if not path:
        return []
    fixed = [call("=", name(w), x) for w, x in case.fixed.items() if w not in whole.fixed]
    kept = [sharpened(case, condition) for condition in path]
    for condition in list(kept):
        others = [c for c in kept if c is not condition]
        if whole.given(*fixed, *others).implies(condition):
            kept = others
    integers = whole.sequent.setting.integers
    bounds = [plain(whole.public(c), integers) for c in kept]
    return [*fixed, *chained(bounds)] or [plain(whole.public(path[-1]), integers)]


def _told(case: _Case, cite: Cite, fully: bool) -> Parts:
    bench, step = case.bench, case.step
    if isinstance(step, Identity):
        return (identities.in_full if fully else identities.in_brief)(bench, cite)
    if isinstance(step, ChainRule):
        return laws.chain_rule(bench)
    if isinstance(step, Counting):
        return laws.counting(bench, step, cite)
    if isinstance(step, Symmetry):
        return laws.symmetry(bench, step, cite)
    if isinstance(step, Total):
        count = bench.public(step.statistic)
        return ["This is the law of total probability, by the value of ", count, ". "]
    if isinstance(step, Tangent):
        return ["The logarithm is strictly concave, and this is its tangent at 1. "]
    if isinstance(step, BySize):
        return ["Means are linear. "]
    if isinstance(step, Relabelling):
        label = bench.public(step.label)
        return ["Labels are taken at random, so each has the same mean as ", label, ". Average. "]
    if isinstance(step, AlmostSure):
        return ["By ", *cite(step.lemma), ", this holds at every history that can occur. "]
    if isinstance(step, Evaluation):
        return tables.evaluation(bench.sequent.claim)
    return ["The kernel's rule ", Styled(type(step).__name__, "code"), " gives this. "]
