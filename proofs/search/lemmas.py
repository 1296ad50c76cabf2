"""The lemmas that a search has proved or given up on, and the proof that they make."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from urnproof.proofs.kernel.moves import Invalid
from urnproof.proofs.kernel.rules import (
    AlmostSure,
    Asymmetry,
    Cases,
    Checker,
    Counting,
    Identity,
    Lemma,
    Proof,
    Step,
    Symmetry,
)
from urnproof.proofs.kernel.setting import (
    Sequent,
    Stuck,
    Work,
)

NO_STRATEGY = Stuck("no strategy applies")


class Lemmas:
    def __init__(self, work: Work) -> None:
        self.work = work
        self.lemmas: list[Lemma] = []
        self.sequents: list[Sequent] = []
        self.results: dict[Sequent, int | Stuck] = {}
        self.failures: list[tuple[Sequent, Stuck]] = []

    def add(self, lemma: Lemma) -> int:
        self.lemmas.append(lemma)
        self.sequents.append(lemma.sequent)
        return len(self.lemmas) - 1

    def include(self, proof: Proof) -> int:
        """Take in another proof, whose last lemma can then be used."""
        base = len(self.lemmas)
        for lemma in proof:
            self.add(replace(lemma, step=renumbered(lemma.step, lambda index: index + base)))
        return len(self.lemmas) - 1

    def proof(self, last: int) -> Proof:
        """That lemma, after only those on which it rests."""
        needed = {last}

        def note(used: int) -> int:
            needed.add(used)
            return used

        for index in range(last, -1, -1):
            if index in needed:
                renumbered(self.lemmas[index].step, note)
        place = {index: position for position, index in enumerate(sorted(needed))}
        kept = (self.lemmas[index] for index in sorted(needed))
        return tuple(replace(x, step=renumbered(x.step, place.__getitem__)) for x in kept)

    def note_failure(self, sequent: Sequent, stuck: Stuck) -> None:
        self.failures.append((sequent, stuck))

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Failures in here are not the claim's."""
        count = len(self.failures)
        try:
            yield
        finally:
            del self.failures[count:]

    def checked(self, sequent: Sequent, step: Step) -> int:
        Checker(self.sequents, self.work).step(sequent, step)
        return self.add(Lemma(sequent, step))

    def first(self, strategies: Sequence[Callable[[], int]]) -> int:
        failure = NO_STRATEGY
        for strategy in strategies:
            try:
                return strategy()
            except Invalid:
                raise
            except Stuck as stuck:
                failure = failure if stuck is NO_STRATEGY else stuck
            except RecursionError:
                failure = Stuck("the lemmas rewrite one another without end")
        raise failure

    def once(self, sequent: Sequent, strategies: Sequence[Callable[[], int]]) -> int:
        if sequent not in self.results:
            self.results[sequent] = Stuck("the lemma would rest on itself")
            try:
                with self.aside():
                    self.results[sequent] = self.first(strategies)
            except Stuck as stuck:
                self.results[sequent] = stuck
        if isinstance(result := self.results[sequent], Stuck):
            raise result
        return result


def renumbered(step: Step, place: Callable[[int], int]) -> Step:
    """The step with each number of a lemma mapped."""
    if isinstance(step, Cases):
        return Cases(step.condition, renumbered(step.holds, place), renumbered(step.fails, place))
    if isinstance(step, Identity):
        return Identity(
            tuple(u if u.lemma is None else replace(u, lemma=place(u.lemma)) for u in step.uses),
            tuple(map(place, step.rewrites)),
            tuple(replace(t, step=renumbered(t.step, place)) for t in step.telescopings),
            step.back_to,
        )
    if isinstance(step, Asymmetry):
        return replace(step, step=renumbered(step.step, place))
    if isinstance(step, AlmostSure):
        return AlmostSure(place(step.lemma))
    if isinstance(step, Counting):
        return replace(step, finer=place(step.finer))
    return Symmetry(place(step.law)) if isinstance(step, Symmetry) else step
