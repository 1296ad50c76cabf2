"""The search for a proof: which lemmas to state, and which strategy to try on each."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from urnproof.exact.errors import InputError
from urnproof.exact.formula import (
    OO,
    OUTCOMES,
    Expr,
    N,
    call,
    fresh,
    name,
    names_in,
    rewrite,
    time_of,
    walk,
)
from urnproof.exact.processes import Urn, build
from urnproof.proofs.kernel.blocks import between
from urnproof.proofs.kernel.goal import almost_surely, unequal_orders
from urnproof.proofs.kernel.identity import match
from urnproof.proofs.kernel.laws import by_label, by_sizes, by_value, counts, law_of, parts_of_law
from urnproof.proofs.kernel.limits import Diverges
from urnproof.proofs.kernel.moves import Invalid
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
    Total,
    Use,
)
from urnproof.proofs.kernel.scope import Scope, negation, within
from urnproof.proofs.kernel.setting import (
    Sequent,
    Setting,
    Split,
    Stuck,
    Work,
    readings,
)
from urnproof.proofs.search.conjectures import Conjectures, setting_for
from urnproof.proofs.search.generic import generically, means_in
from urnproof.proofs.search.induction import induction_variables, measure_of
from urnproof.proofs.search.leaves import Plan, close
from urnproof.proofs.search.lemmas import NO_STRATEGY, Lemmas
from urnproof.proofs.search.products import product_form
from urnproof.proofs.search.sums import sum_formula, with_fewer_sums
from urnproof.proofs.search.tidy import public, tidy


class Prover(Lemmas):
    def __init__(self, work: Work) -> None:
        super().__init__(work)
        self.closed_forms: list[int] = []  # the lemmas that serve as rewrites
        self.conjectures = Conjectures(work)
        self.wants_binomials = False  # which count of partitions by sizes the claim is nearer to
        self.root: Setting | None = None  # of the claim

    # The claim

    def claim(self, sequent: Sequent, given: tuple[int, ...] = ()) -> int:
        routes = self._as_blocks, self._at_each_value, self._as_it_stands
        return self.first([partial(route, sequent, given) for route in routes])

    def _at_each_value(self, sequent: Sequent, given: tuple[int, ...]) -> int:
        """A mean given K is one given K = k, for each k that K can take, and reads no history."""
        setting, counts = sequent.setting, named_counts(sequent.setting)
        values = {count: name(word) for word, count in counts.items()}
        claim = rewrite(sequent.claim, lambda x: x if x.op == "under" else values.get(x))
        if not values or readings(claim) or any(count.op == "X" for count in values):
            raise NO_STRATEGY
        own = replace(setting, assumptions=tuple(c for c in setting.assumptions if not readings(c)))
        own = own.given(*(between(int(x.op == "K"), k, time_of(x)) for x, k in values.items()))
        try:
            with self.aside():
                use = Use(self._as_it_stands(Sequent(own, claim), given))
                return self.add(Lemma(sequent, self._with(sequent, Identity((use,)))))
        except Invalid:
            raise
        except Stuck:
            raise NO_STRATEGY from None

    def _as_blocks(self, sequent: Sequent, _: tuple[int, ...]) -> int:
        wider, naming = as_blocks(sequent)
        use = Use(self._as_it_stands(wider, ()), (naming,))
        return self.checked(sequent, Identity((use,)))

    def _as_it_stands(self, sequent: Sequent, given: tuple[int, ...]) -> int:
        claim, self.root = sequent.claim, sequent.setting
        self.wants_binomials = any(x.op == "binomial" and "sum" in x.ops for x in walk(claim))
        if claim.op == "exchangeable":
            process = sequent.setting.process
            assert process is not None
            outcome = "partition" if build(process).labels is None else "sequence"
            return self.checked(sequent, Symmetry(self.law(process, outcome, sequent.setting)))
        direct = partial(self._direct, sequent, Plan(derive=False), ())
        derived = partial(self._direct, sequent, Plan(), given)
        inductions = self._inductions(sequent, 0, given)
        if not claim.free and "under" not in claim.ops and not readings(claim):
            return self.first([partial(self.checked, sequent, Evaluation()), derived])
        if readings(claim):
            # A mean given the past is followed from there, on the number of draws to come.
            ahead = self._inductions(sequent, 0, given, but="n") if "under" in claim.ops else []

            def surely() -> int:
                if "under" in claim.ops:
                    raise NO_STRATEGY
                return self.add(Lemma(sequent, AlmostSure(self.claim(almost_surely(sequent)))))

            return self.first(
                [partial(self.checked, sequent, ChainRule()), direct, *ahead, derived, surely]
            )
        # The covariance of counts with a free size closes only in a wider family than its own.
        spreads = (x for x in walk(claim) if x.op in ("Var", "Cov"))
        narrow = any(x.op == "Z" and x.args[0].free for spread in spreads for x in walk(spread))
        if given or narrow or not means_in(claim) or claim.op != "=" or "lim" in claim.ops:
            return self.first([derived, *inductions])
        return self.first([direct, *inductions, derived, partial(self._widened, sequent)])

    def value_of(self, sequent: Sequent) -> tuple[Expr, tuple[Expr, ...]]:
        """A formula with no mean or limit for a quantity, and the generic case that it needs."""
        rewrites: tuple[int, ...] = ()
        made: Iterable[Expr] = []

        def job(scope: Scope) -> Expr:
            nonlocal made
            made = scope.table.trees.values()
            try:
                return tidy(scope, scope.norm(sequent.claim))
            except Diverges as diverges:
                return OO if diverges.sign > 0 else -OO

        tried: set[Expr] = set()
        while True:
            rules = [self.sequents[index] for index in rewrites]
            failure = None
            try:
                found, taken = generically(sequent.setting, self.work, job, rules)
                atoms = means_in(found) or [
                    t for t in made if t.op == "sum" and "oo" in sequent.claim.ops
                ]
                atoms = atoms or [
                    t for t in made if t.op == "sum" and "sum" in found.ops and not readings(t)
                ]
            except Invalid:
                raise
            except Stuck as stuck:
                failure, taken, atoms = stuck, (), [t for t in made if t.op in ("under", "sum")]
            for atom in sorted(
                set(atoms) - tried, key=lambda a: (a.op != "under", len(str(a)), str(a))
            ):
                tried.add(atom)
                try:
                    rewrites += (self.closed_form(atom, sequent.setting, rewrites),)
                    break
                except Stuck as stuck:
                    failure = failure or (stuck if atom.op == "under" else None)
            else:
                if failure or means_in(found):
                    raise failure or Stuck("a mean has no closed form here")
                if "sum" in found.ops and not readings(found):
                    found = with_fewer_sums(self.conjectures, sequent.setting.given(*taken), found)
                return found, taken

    def asymmetry(self, sequent: Sequent, first: tuple[int, ...], second: tuple[int, ...]) -> int:
        step = close(self, unequal_orders(sequent, first, second), Plan(derive=False))
        return self.add(Lemma(sequent, Asymmetry(first, second, step)))

    def _widened(self, sequent: Sequent) -> int:
        """Without its bounds by n, a claim has no boundary cases, and a stronger hypothesis."""
        setting, process = sequent.setting, sequent.setting.process
        own = {"n", *(process.free if process else ())}
        kept = tuple(c for c in setting.assumptions if "n" not in c.free or c.free <= own)
        if kept == setting.assumptions:
            raise NO_STRATEGY
        try:
            wider = self.by_induction(Sequent(replace(setting, assumptions=kept), sequent.claim))
        except Stuck:
            raise NO_STRATEGY from None
        return self.add(Lemma(sequent, self._with(sequent, Identity((Use(wider),)))))

    def _direct(self, sequent: Sequent, plan: Plan, rewrites: tuple[int, ...]) -> int:
        # What is left of a claim with no means is the claim itself, and its inductions come next.
        plan = plan if means_in(sequent.claim) or rewrites else replace(plan, depth=2)
        return self.add(Lemma(sequent, close(self, sequent, plan, rewrites)))

    def by_induction(self, sequent: Sequent, depth: int = 0) -> int:
        return self.once(sequent, self._inductions(sequent, depth, ()))

    def _inductions(
        self, sequent: Sequent, depth: int, given: tuple[int, ...], but: str = ""
    ) -> list[Callable[[], int]]:
        def on(word: str) -> int:
            variable = name(word)
            measure = within(sequent.setting, self.work, partial(measure_of, variable=variable))
            step = close(self, sequent, Plan((sequent, variable, measure), depth=depth), given)
            return self.add(Lemma(sequent, step, measure))

        return [partial(on, word) for word in induction_variables(sequent) if word != but]

    # Lemmas that replace a generator

    def closed_form(self, atom: Expr, setting: Setting, tried: tuple[int, ...]) -> int:
        """A lemma whose left side is this mean, law or sum, or its family."""
        for index in self.closed_forms:
            if index not in tried and self._serves(self.sequents[index], atom, setting):
                return index
        if atom.op == "under" and (outcome := atom.args[1].args[0]).op in OUTCOMES:
            # The law is stated for the whole domain if it can be, and else for this case.
            try:
                index = self.law(atom.args[0], outcome.op, self.root or setting)
            except Stuck:
                index = self.law(atom.args[0], outcome.op, setting)
        elif atom.op == "under":
            index = self._mean(atom, setting)
        else:
            sequent = sum_formula(self.conjectures, atom, setting)
            index = self.once(sequent, self._inductions(sequent, 1, ())[:1])
        if index in tried:
            raise Stuck(f"the closed form of {atom} does not apply here")
        self.closed_forms.append(index)
        return index

    def _mean(self, mean: Expr, setting: Setting) -> int:
        def by_drift() -> int:
            return self._conjectured(self.conjectures.mean(mean, setting))

        routes = self._by_label, self._by_value, self._by_size
        others = (partial(route, mean, setting) for route in routes)
        try:
            return self.first([by_drift, *others])
        except Invalid:
            raise
        except Stuck:
            raise Stuck(f"no closed form was found for {public(mean, mean.args[0])}") from None

    def _by_label(self, mean: Expr, around: Setting) -> int:
        """Where the drift of one label's count does not close, that of the shape may."""
        labels = {r.args[0] for r in readings(mean.args[1].args[0]) if r.op == "N"}
        last = build(mean.args[0]).labels
        if len(labels) != 1 or last is None or not mean.free <= set(around.names):
            raise NO_STRATEGY
        (label,) = labels
        setting = setting_for(mean, around, tuple(label.free)).given(between(1, label, last))
        try:
            sequent = Sequent(setting, call("=", mean, by_label(mean, label)))
        except Stuck:
            raise NO_STRATEGY from None
        return self.once(sequent, [partial(self.checked, sequent, Relabelling(label))])

    def _by_value(self, mean: Expr, around: Setting) -> int:
        """Where the drift of a function of one count does not close, its law may be known."""
        body = mean.args[1].args[0]
        (count, *others), pinned = readings(body), body.op == "if" and body.args[0].op == "="
        if others or pinned or count.op not in ("K", "N") or time_of(count) != N:
            raise NO_STRATEGY
        indices = sorted((body.free & around.integers) - mean.args[0].free - {"n"})
        sequent = Sequent(
            setting_for(mean, around, tuple(indices)), call("=", mean, by_value(mean, count))
        )
        return self.once(sequent, [partial(self.checked, sequent, Total(count))])

    def _by_size(self, mean: Expr, around: Setting) -> int:
        """Where the drift of a sum over the blocks does not close, that of each Z(i) may."""
        if mean.args[1].args[0].op != "blocksum" or time_of(mean.args[1].args[0]) != N:
            raise NO_STRATEGY
        sequent = Sequent(setting_for(mean, around), call("=", mean, by_sizes(mean)))
        return self.once(sequent, [partial(self.checked, sequent, BySize())])

    def _serves(self, lemma: Sequent, atom: Expr, setting: Setting) -> bool:
        """Whether the lemma is about this generator, for parameters that this setting allows."""
        if not match(lemma.claim.args[0], atom, {}, {}):
            return False
        own = [
            c
            for c in lemma.setting.assumptions
            if c.op in ("=", "!=") and c.free <= set(setting.names)
        ]
        return within(
            setting,
            self.work,
            lambda s: all(s.proves(c) if c.op == "=" else not s.proves(negation(c)) for c in own),
        )

    def _conjectured(self, sequent: Sequent) -> int:
        left = sequent.claim.args[0]
        for system in self.conjectures.systems:
            if left in system:
                both = Sequent(
                    sequent.setting, call("and", *(call("=", *pair) for pair in system.items()))
                )
                step = Identity((Use(self.by_induction(both)),))
                return self.once(sequent, [partial(self.checked, sequent, step)])
        general = self.conjectures.more_general(sequent)
        if general is not None:
            step = Identity((Use(self._conjectured(general[0]), general[1]),))
            return self.once(sequent, [lambda: self.add(Lemma(sequent, self._with(sequent, step)))])
        return self.once(sequent, self._inductions(sequent, 0, ())[:1])

    def _with(self, sequent: Sequent, step: Identity, depth: int = 12) -> Step:
        """The same Identity in every case that it asks for."""
        try:
            Checker(self.sequents, self.work).step(sequent, step)
        except Split as split:
            if not depth:
                raise Stuck(str(split)) from None
            cases = sequent.given(split.condition), sequent.given(negation(split.condition))
            return Cases(split.condition, *(self._with(case, step, depth - 1) for case in cases))
        return step

    def law(self, process: Expr, outcome: str, around: Setting) -> int:
        """The lemma P(outcome) = a product, by the chain rule and a counting lemma."""
        history = around.process or process
        setting = setting_for(law_of(process, outcome) + law_of(history, outcome), around)
        setting = replace(setting, process=history)
        routes = [
            (key, fine) for key, (fine, coarse, _) in counts(process).items() if coarse == outcome
        ]
        if not routes:
            formula = product_form(self.conjectures, setting, process, outcome)
            sequent = Sequent(setting, call("=", law_of(process, outcome), formula))
            return self.once(sequent, [partial(self.checked, sequent, ChainRule())])
        key, fine = routes[-1 if self.wants_binomials else 0]
        finer = self.law(process, fine, around)
        formula = counts(process)[key][2] * parts_of_law(self.sequents[finer].claim)[2]
        sequent = Sequent(setting, call("=", law_of(process, outcome), formula))
        return self.once(sequent, [partial(self.checked, sequent, Counting(finer, key))])


def named_counts(setting: Setting) -> dict[str, Expr]:
    """The names that a goal has made for the values of the counts on which it conditions."""
    return {c.args[1].value: c.args[0] for c in setting.assumptions if c.op == "=" and readings(c)}


def as_blocks(sequent: Sequent) -> tuple[Sequent, tuple[str, Expr]]:
    """An urn of a few like colours is a process of blocks, if their number is given a name."""
    setting, process = sequent.setting, sequent.setting.process
    if process is None or sequent.claim.ops.isdisjoint(("K", "Z", "shape", "partition")):
        raise NO_STRATEGY
    labels = build(process).labels
    if not isinstance(build(process).rule, Urn) or labels is None or labels != process.args[0]:
        raise NO_STRATEGY
    g = fresh("g", {*setting.names, *names_in(sequent.claim)})
    named = process.with_args((g, *process.args[1:]))
    try:
        build(named)
    except InputError:
        raise NO_STRATEGY from None
    claim, *kept = (rewrite(f, {process: named}.get) for f in (sequent.claim, *setting.assumptions))
    wider = replace(setting.binding(g.value), assumptions=(), process=named)
    return Sequent(wider.given(call("=", g, labels), *kept), claim), (g.value, labels)
