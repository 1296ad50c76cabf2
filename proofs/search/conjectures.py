"""Closed forms for the generators that stand in a proof's way. They are guesses until proved."""

from __future__ import annotations

from collections.abc import Callable
from math import factorial
from typing import TypeVar

from urnproof.exact.evaluate import evaluate
from urnproof.exact.formula import (
    ONE,
    Expr,
    N,
    call,
    fresh,
    names_in,
    product,
    rewrite,
    time_of,
    total,
)
from urnproof.exact.processes import build
from urnproof.exact.ratio import Ratio
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.blocks import between
from urnproof.proofs.kernel.means import mean_of
from urnproof.proofs.kernel.scope import Scope
from urnproof.proofs.kernel.setting import Sequent, Setting, Stuck, Work, readings, times
from urnproof.proofs.search import families, recurrences, systems
from urnproof.proofs.search.generic import exclusions, factors_of, generically, means_in
from urnproof.proofs.search.recurrences import at
from urnproof.proofs.search.tidy import tidy

T = TypeVar("T")
_LARGE_INDEX = 6  # a fixed index past this is treated as a symbolic one
_MAX_CHAIN = 40  # means that wait on one another


class Cycle(Stuck):
    """Some means feed one another, so none has a recurrence of its own."""


def setting_for(formula: Expr, around: Setting, indices: tuple[str, ...] = ()) -> Setting:
    """The widest setting for a lemma about a formula: what is known of its parameters, no more."""
    processes = [build(mean.args[0]) for mean in means_in(formula)]
    own = ({"n"} if processes else set()) | set(indices)
    names = formula.free | own
    plain = [c for c in around.assumptions if "under" not in c.ops and not readings(c)]
    kept = [c for c in plain if c.free <= names - own]
    kept += [c for process in processes for c in (*process.domain, *process.horizon)]
    if processes and not any(process.horizon for process in processes):
        kept += [c for c in plain if c.free <= names - set(indices) and _caps_n(c)]
    bound = {word for word in names if word not in around.names and not word.startswith("x")}
    ordered = tuple(sorted(names, key=lambda word: (word != "n", word in own, word)))
    whole = frozenset((around.integers & names) | own | bound)
    process = processes[0].term if processes else None
    return Setting(ordered, whole, (), process).given(*[call(">=", N, 1)] * bool(processes), *kept)


def _caps_n(condition: Expr) -> bool:
    if condition.op not in ("<", "<=", ">", ">="):
        return False
    low, high = condition.args[:: 1 if condition.op[0] == "<" else -1]
    return "n" in low.free - high.free and "neg" not in low.ops


class Conjectures:
    def __init__(self, work: Work) -> None:
        self.work = work
        self.rules: list[Sequent] = []
        self.failed: dict[tuple[Expr, Setting], Stuck] = {}
        self.systems: list[dict[Expr, Expr]] = []  # means that are proved together
        self.families: dict[tuple[Setting, Expr], Expr] = {}
        self.waiting: list[Expr] = []

    def generically(
        self, setting: Setting, job: Callable[[Scope], T]
    ) -> tuple[T, tuple[Expr, ...]]:
        return generically(setting, self.work, job, self.rules)

    def closed(self, setting: Setting, formula: Expr) -> Expr:
        """The formula at a generic point, with a closed form for each of its means."""
        for _ in range(_MAX_CHAIN):
            tree = self.generically(setting, lambda scope: scope.tree(scope.norm(formula)))[0]
            if not means_in(tree):
                return tree
            self.mean(means_in(tree)[0], setting)
        raise Stuck(f"{formula} needs too many means")

    def mean(self, atom: Expr, around: Setting) -> Sequent:
        """An equation that gives the family of means to which this one belongs."""
        # While a family is being guessed, its members are solved one by one, however large.
        large = _MAX_CHAIN if self.waiting else _LARGE_INDEX
        pattern, active, labels = _generalised(atom, self._in_order(atom, around), large)
        since = next((time for time in times(pattern.args[1].args[0]) if time != N), None)
        earlier = tuple(since.free) if since else ()
        if since and active:
            raise Stuck(f"no closed form is known for {pattern.args[1]}")
        setting = setting_for(pattern, around, (*active, *labels, *earlier))
        setting = setting.given(between(1, since, N)) if since else setting
        last = build(pattern.args[0]).labels
        if labels and last is None:
            raise Stuck(f"no closed form is known for {pattern.args[1]}")
        setting = setting.given(*(between(1, fresh(j, ()), last) for j in labels if last))
        for rule in self.rules:
            if rule.claim.args[0] == pattern and set(setting.assumptions) <= set(
                rule.setting.assumptions
            ):
                return rule
        if (pattern, setting) in self.failed:
            raise self.failed[pattern, setting]
        if pattern in self.waiting:
            raise Cycle(f"the means of {pattern.args[1]} and its kin depend on one another")
        if len(self.waiting) == _MAX_CHAIN:
            raise Stuck("the drift does not close")
        self.waiting.append(pattern)
        try:
            if active:
                setting, formula = families.guess(self, setting, pattern, active)
            elif solved := [system[pattern] for system in self.systems if pattern in system]:
                formula = solved[0]
            else:
                formula = self._by_recurrence(setting, pattern, since)
        except Stuck as stuck:
            if not isinstance(stuck, Cycle):
                self.failed[pattern, setting] = stuck
            raise
        finally:
            self.waiting.pop()
        return self.state(setting, pattern, formula, (*active, *labels, *earlier))

    def _in_order(self, atom: Expr, around: Setting) -> tuple[Expr, ...]:
        """The one or two times at which a mean reads the history, the later first."""
        moment = atom.args[1]
        found = times(moment.args[0])
        if moment.op != "E" or not 1 <= len(found) <= 2:
            raise Stuck(f"no closed form is known for {moment}")
        if found[1:] and self.generically(around, lambda s: s.decide(call("<", *found)))[0]:
            return found[::-1]
        return found

    def more_general(self, sequent: Sequent) -> tuple[Sequent, tuple[tuple[str, Expr], ...]] | None:
        """Z(i)^2 and Z(1) Z(i) have no induction of their own: they are cases of Z(i) Z(j)."""
        mean = sequent.claim.args[0]
        sizes = [f.args[0] if f.op == "Z" else None for f in factors_of(mean)]
        if None in sizes or len({s for s in sizes if s and s.free}) in (0, len(sizes)):
            return None
        wide = (call("Z", N + position, N) for position in range(len(sizes)))
        general = self.mean(mean_of(mean.args[0], product(wide)), sequent.setting)
        names = [f.args[0].value for f in factors_of(general.claim.args[0])]
        return general, tuple((word, size) for word, size in zip(names, sizes, strict=True) if size)

    def state(self, setting: Setting, left: Expr, right: Expr, indices: tuple[str, ...]) -> Sequent:
        poles = exclusions(setting, self.work, right, frozenset({"n", *indices}))
        self.rules.append(Sequent(setting.given(*poles), call("=", left, right)))
        return self.rules[-1]

    def step(self, setting: Setting, quantity: Expr) -> tuple[dict[Expr, Expr], Expr, int]:
        """The quantity at n + 1 as a combination of means at n, plus a rest, and from which n."""
        process = means_in(quantity)[0].args[0]
        later = setting.given(*(at(c, N + 1) for c in setting.assumptions))

        def job(scope: Scope) -> tuple[dict[Expr, Expr], Expr]:
            scope.steps_above_base(process, scope.norm(N))
            value, trees = scope.norm(at(quantity, N + 1)), scope.table.trees
            means = {x for x in polys.support(value) if "under" in trees[x].ops}
            found = {}
            for powers, coefficient in polys.by_monomial(value.top, means).items():
                found[scope.tree(Ratio(polys.monomial(powers)))] = scope.tree(
                    Ratio(coefficient, value.bottom)
                )
            rest = found.pop(ONE, total([]))
            if any(mean.op != "under" for mean in found) or means & polys.generators(value.bottom):
                raise Stuck("the drift is not linear in the means")
            return found, rest

        (found, rest), taken = self.generically(later, job)
        return found, rest, recurrences.first_generic(taken)

    def _by_recurrence(self, setting: Setting, mean: Expr, since: Expr | None) -> Expr:
        for _ in range(_MAX_CHAIN):
            found, rest, start = self.step(setting, mean)
            others = [other for other in found if other != mean]
            if not others:
                break
            if any(_degree(other) > _degree(mean) + 1 or _open_ended(other) for other in others):
                raise Stuck(f"the drift of {mean.args[1]} does not close")
            try:
                self.mean(min(others, key=_degree), setting)
            except Cycle:
                return systems.solve(self, setting, mean)
        else:
            raise Stuck(f"the drift of {mean.args[1]} does not close")
        a, shift = found.get(mean, total([])), total([])
        if since is not None:
            value = self.closed(setting, at(mean, since))
            return recurrences.solve_since(setting, self.work, a, rest, value, since)
        if "sum" in rest.ops and _degree(mean) > 1:
            # A cumulant has a plain sum where the raw moment has sums within sums.
            shift = self.closed(setting, _moment_less_cumulant(mean))
            rest = rest + a * shift - at(shift, N + 1)
        solution = recurrences.solve(
            setting, self.work, a, rest, lambda n: at(mean - shift, n), start
        )
        return solution if shift == total([]) else solution + self.tidy(setting, shift)

    def tidy(self, setting: Setting, formula: Expr) -> Expr:
        return self.generically(setting, lambda scope: tidy(scope, scope.norm(formula)))[0]


def _open_ended(mean: Expr) -> bool:
    """A mean with a count below the line, or past a threshold, brings in another, without end."""
    factors = factors_of(mean)
    terms = [f.args[0] for f in factors if f.op == "blocksum"]  # so does any but a power of m
    if any(term.op != "^" or term.args[1].op != "num" for term in terms):
        return True
    return any(f.op == "/" or (f.op == "if" and ">=" in f.ops) for f in factors)


def _degree(mean: Expr) -> int:
    return len(factors_of(mean))


def _moment_less_cumulant(mean: Expr) -> Expr:
    process, factors = mean.args[0], factors_of(mean)
    if len(factors) > 6:
        raise Stuck("the moment's order is too high")
    return total(
        (-1) ** len(parts)
        * factorial(len(parts) - 1)
        * product(mean_of(process, product(p)) for p in parts)
        for parts in families.set_partitions(factors)
        if parts[1:]
    )


def _behind(index: Expr, time: Expr) -> int | None:
    """How far an index is below the time, if that is a small fixed number, as in P(K = n - 1)."""
    gap = time - index
    if len(gap.free) != 1 or not gap.ops <= {"+", "neg", "num", "name"}:
        return None
    near, far = (evaluate(gap, dict.fromkeys(gap.free, x)) for x in (0, 1))
    return near if near == far and near in (0, 1) else None


def _generalised(
    atom: Expr, when: tuple[Expr, ...], large: int
) -> tuple[Expr, tuple[str, ...], tuple[str, ...]]:
    """The mean at time n, with a name for each varying index: sizes and values, then labels."""
    process, moment = atom.args
    body, time = moment.args[0], when[0]
    if any(reading.op == "X" and time_of(reading) == time for reading in readings(body)):
        raise Stuck(f"no closed form is known for {moment}")
    chosen: dict[tuple[str, Expr], Expr] = {}

    def named(stem: str, index: Expr) -> Expr:
        if readings(index) or (index.op == "num" and (stem in "jt" or index.value <= large)):
            return index
        alone = not when[1:] and _degree(atom) == 1
        if stem in "ik" and alone and (lag := _behind(index, time)) is not None:
            return N - lag if lag else N
        taken = names_in(process) | kept | {word.value for word in chosen.values()} | {"n"}
        options = ({"i": "ijl", "k": "kml", "j": "jl", "t": "mt"}[stem], stem)
        free = next((word for word in options[0] if word not in taken), stem)
        return chosen.setdefault((stem, index), fresh(free, taken))

    def general(node: Expr, rename: Callable[[str, Expr], Expr]) -> Expr | None:
        def inner(part: Expr) -> Expr:
            return rewrite(part, lambda n: general(n, rename))

        read = node in readings(node)
        moved = rename("t", time_of(node)) if read and time_of(node) != time else N
        if node.op in ("Z", "N"):
            return call(node.op, rename("i" if node.op == "Z" else "j", node.args[0]), moved)
        if node.op == "=" and node.args[0] in readings(node):
            return call(
                "=",
                inner(node.args[0]),
                rename("k", inner(node.args[1]) if readings(node.args[1]) else node.args[1]),
            )
        if read:
            return node.with_args([*node.args[:-1], moved])
        return N if node == time and time.op != "num" else None

    kept = names_in(rewrite(body, lambda node: general(node, lambda _, index: ONE)))
    pattern = mean_of(process, rewrite(body, lambda node: general(node, named)))
    active = tuple(word.value for (stem, _), word in chosen.items() if stem in "ik")
    return pattern, active, tuple(word.value for (stem, _), word in chosen.items() if stem == "j")
