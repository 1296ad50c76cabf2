"""A verdict as blocks: a theorem and its proof, a claim and its witness, or "not proved"."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Literal

from urnproof.exact.claims import Claim
from urnproof.exact.describe import greek
from urnproof.exact.errors import InputError
from urnproof.exact.formula import Expr, N, call, conjuncts, is_random, name, names_in
from urnproof.exact.parse import parse
from urnproof.exact.text import is_chain
from urnproof.proofs.kernel.goal import explicit
from urnproof.proofs.kernel.setting import Setting
from urnproof.proofs.verdict import (
    CHECKED,
    PROVED,
    REFUTED,
    UNDEFINED,
    Coverage,
    Side,
    Verdict,
    Witness,
)
from urnproof.proofs.writeup import tables
from urnproof.proofs.writeup.document import (
    Block,
    Inline,
    Math,
    Paragraph,
    Ref,
    Statement,
    Styled,
    Symbol,
    listed,
    paragraph,
    quoted,
    split,
)
from urnproof.proofs.writeup.domains import essential, quantified
from urnproof.proofs.writeup.lines import side_tex, width
from urnproof.proofs.writeup.neat import flattened, neat, unstacked
from urnproof.proofs.writeup.proof import Writer
from urnproof.proofs.writeup.wording import Parts, displayed, shown

_WIDEST_GENERAL = 20.0  # ems of a side's symbolic value; a longer one helps nobody
_LONGEST_REASON = 400  # characters


def stated(
    writer: Writer, claim: Claim, kind: Literal["Theorem", "Claim"], title: str
) -> Statement:
    """A theorem is asserted, and has its fractions put on one bar. A claim is quoted as given."""
    writer.processes.note(claim)
    domain, formula = claim.domain, claim.statement
    term = claim.process.term if claim.process and is_random(claim.formula) else None
    symmetry = formula.args[0] if formula.op == "not" else formula
    setting = Setting(domain.names, domain.integers, domain.conditions, term)
    names, conditions = domain.names, tuple(essential(setting, writer.work))
    if formula.op == "not":  # it fails at some n, and not at each
        names = tuple(word for word in names if word != "n")
        conditions = tuple(c for c in domain.conditions if "n" not in c.free)
    lead = writer.processes.opening(term, quantified(names, domain.integers, conditions))
    if symmetry.op == "exchangeable":
        what = "sequence of draws" if symmetry.args[0].op == "sequence" else "set partition"
        words: Parts = [f" the {what} is {'not ' * (formula.op == 'not')}exchangeable."]
    else:
        tidied = unstacked if kind == "Theorem" else flattened
        parts = [formula] if is_chain(formula) else conjuncts(formula)
        maths = [replace(quoted(tidied(part)), decimals=True) for part in parts]
        if kind == "Theorem" and len(parts) == 1:
            checked = tuple(explicit(side, term, term) for side in split(claim.formula)[0])
            maths = [replace(maths[0], setting=setting, checked=checked)]
        words = displayed(maths, ".")
    return Statement(kind, paragraph(*lead, *words), writer.label(), title)


def covered(coverage: Coverage) -> list[Inline]:
    """Such as "exactly for 1 ≤ n ≤ 6 and all θ"."""
    parts: list[list[Inline]] = []
    for word, low, high in coverage.ranges:
        x = name(word)
        between = call("and", call("<=", low, x), call("<=", x, high))
        parts.append([call("=", x, low) if low == high else between])
    for lead, words in (("all ", coverage.symbolic), ("sample values of ", coverage.sampled)):
        parts += [[lead, *listed(map(name, words), ", ")]] if words else []
    how = "numerically" if coverage.numerical else "exactly"
    return [how, *([" for ", *listed(parts)] if parts else [])]


def sentence(reason: str) -> str:
    """A reason from the checker, which is plain text, as a sentence."""
    text = greek(reason.strip().rstrip("."))
    text = text if len(text) <= _LONGEST_REASON else text[:_LONGEST_REASON] + " …"
    capital = text[:1].upper() if text[:2].isalpha() and text[:2].isascii() else text[:1]
    return f"{capital}{text[1:]}." if text else ""


def verdict_blocks(
    writer: Writer, verdict: Verdict, title: str = "", *, brief: bool = False
) -> list[Block]:
    """The verdict without its correction. If `brief`, only a checked claim gets a table."""
    claim, witness = verdict.claim, verdict.witness
    if verdict.verdict == PROVED and verdict.theorem:
        blocks = writer.theorem(verdict.theorem, stated(writer, claim, "Theorem", title))
        checks: Parts = [sentence(verdict.reason)] if verdict.reason else []
        if verdict.coverage and not brief:
            checks = ["Cross-checked ", *covered(verdict.coverage), ". ", *checks]
        evidence = [] if brief else tables.comparison(claim)
        if evidence and isinstance(lead := evidence[0], Paragraph):
            checks, evidence = [*checks, " ", *lead.parts], evidence[1:]
        return [*blocks, *[paragraph(*checks)] * bool(checks), *evidence]
    statement = stated(writer, claim, "Claim", title)
    if verdict.verdict == REFUTED and witness:
        return [statement, *_refutation(writer, verdict, witness, statement.label)]
    if verdict.verdict == CHECKED and verdict.coverage:
        words: Parts = [Styled("Not proved.", "bold"), " The claim was checked "]
        words += [*covered(verdict.coverage), ", and may fail beyond that. The search stopped: "]
        words += [greek(verdict.reason.removeprefix("not proved: ").rstrip(".")), "."]
        return [statement, paragraph(*words), *tables.comparison(claim)]
    undecided = Styled("Undecided.", "bold"), " The claim is neither proved nor refuted. "
    return [statement, paragraph(*undecided, sentence(verdict.reason))]


def edit_words(correction: Verdict) -> list[Inline]:
    """What a repair changed, such as "theta^k for theta", with its formulas as mathematics."""
    claim = correction.claim
    names = {*claim.domain.names, *names_in(claim.statement)}

    def part(text: str) -> Inline:
        with suppress(InputError):
            if (formula := parse(text)).free <= names:
                return formula
        return greek(text)

    return listed(map(part, correction.edit.split(" for ", 1)), " for ") if correction.edit else []


def correction_lead(correction: Verdict) -> Paragraph:
    words: Parts = [Styled("Correction.", "bold")]
    words += [" With ", *edit_words(correction), ", it"] if correction.edit else [" This version"]
    return paragraph(*words, f" is {correction.verdict}:")


def _refutation(writer: Writer, verdict: Verdict, witness: Witness, label: str) -> list[Block]:
    link, claim = witness.link, verdict.claim
    place = [Math((name(word), tables.literal(x)), ("=",)) for word, x in witness.at.items()]
    words: Parts = [Styled("Refuted.", "bold")]
    if link.op == "exchangeable":
        words += [" At ", *listed(place), ", two orders of the same draws differ:"]
        events = (call("=", call(kind, N), _outcome(x)) for kind, x in witness.outcomes)
        pairs = zip(events, (witness.left, witness.right), strict=True)
        chances = [_valued(side, call("P", event)) for event, side in pairs]
        words += displayed(chances, ".")
    elif link.op == "not":
        words += [" Take ", *listed(place), ". "] if place else [" "]
    else:
        for word, value in witness.outcomes:
            place.append(Math((tables.named(word), tables.outcome(value)), ("=",)))
        words += [" At ", *listed(place), ", the"] if place else [" The"]
        if claim.formula.op == "and":
            words += [" link", *shown(quoted(link)), "fails: its"]
        words += [" left side", *_is(witness.left, witness, ","), "and the right side"]
        words += _is(witness.right, witness, ".")
    words += [sentence(verdict.reason), " "] if verdict.reason else []
    words += [f"The witness was replayed by {witness.replayed}."] if witness.replayed else []
    about = ("The sides of Claim\N{NO-BREAK SPACE}", Ref(label))
    drawn = tables.figure(claim, link, witness.at, f"f{label}", about)
    if drawn is None:
        return [paragraph(*words)]
    sequel = " Figure\N{NO-BREAK SPACE}", Ref(drawn.label), " follows both sides in ", N, "."
    return [paragraph(*words, *sequel), drawn]


def _outcome(value: object) -> Expr:
    found = tables.literal(value)
    assert isinstance(found, Expr)
    return found


def _valued(side: Side, *first: Expr) -> Math:
    """The side for all parameter values, at the witness, and in digits: each that is known."""
    general = side.general
    useful = general is not None and general.free and width(side_tex(general)) <= _WIDEST_GENERAL
    sides: list[Expr | Symbol] = [*first, *([neat(general)] if general and useful else [])]
    long = side.exact is not None and width(side_tex(side.exact)) > 3 * _WIDEST_GENERAL
    sides += [side.exact] if side.exact is not None and not (long and side.decimal) else []
    sides += [tables.digits(side.decimal)] if side.decimal else []
    return Math(tuple(sides), tuple("=" if isinstance(x, Expr) else "~=" for x in sides[1:]))


def _is(side: Side, witness: Witness, end: str) -> Parts:
    if side.exact is None and side.decimal is None:
        return [f" is {'undefined' if witness.reason == UNDEFINED else 'not known'}{end} "]
    math = _valued(side)
    if side.exact is not None and "oo" in side.exact.ops:
        return [" diverges to", *shown(math, end)]
    return [" is about" if isinstance(math.sides[0], Symbol) else " is", *shown(math, end)]
