"""Processes and notation, explained from the rule and from the formulas that a document shows."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from urnproof.exact.claims import Claim
from urnproof.exact.describe import probabilities, reinforcement
from urnproof.exact.formula import Expr, call, name
from urnproof.exact.processes import Blocks, Process, Removal, Urn, build
from urnproof.proofs.writeup.document import (
    Block,
    Display,
    Inline,
    Math,
    Paragraph,
    Styled,
    Symbol,
    Table,
    listed,
    mathematics,
    paragraph,
)
from urnproof.proofs.writeup.domains import chained
from urnproof.proofs.writeup.lines import side_tex, width
from urnproof.proofs.writeup.neat import neat

_WIDEST_NAME = 24.0  # ems
_NOTATION: dict[str, tuple[str, str]] = {
    "K": ("K_{n}", "the number of blocks, or of colours seen, after $n$ draws"),
    "Z": ("Z_{i,n}", "the number of blocks of size $i$ after $n$ draws"),
    "N": ("N_{j,n}", "the size of block $j$, or the draws of colour $j$, after $n$ draws"),
    "X": ("X_{t}", "the label or colour of draw $t$"),
    "largest": (r"\mathrm{largest}_{n}", "the size of the largest block after $n$ draws"),
    "balls": (r"\mathrm{balls}_{j,n}", "the balls of colour $j$ after $n$ draws"),
    "a": ("a(j)", "the balls of colour $j$ at the start"),
    "sequence": (r"\mathrm{sequence}_{n}", "the history: the labels or colours of draws 1 to $n$"),
    "partition": (r"\mathrm{partition}_{n}", r"the partition of $\{1, \dots, n\}$ into blocks"),
    "sizes": (r"\mathrm{sizes}_{n}", "the block sizes by label, or in order of appearance"),
    "shape": (r"\mathrm{shape}_{n}", "the block sizes in descending order"),
    "rf": (r"x^{\overline{m}}", r"the rising factorial $x\,(x + 1) \cdots (x + m - 1)$"),
    "ff": (r"x^{\underline{m}}", r"the falling factorial $x\,(x - 1) \cdots (x - m + 1)$"),
    "stirling1": (
        r"\genfrac{[}{]}{0pt}{}{n}{k}",
        "the Stirling number: permutations of $n$ items with $k$ cycles",
    ),
    "stirling2": (
        r"\genfrac{\{}{\}}{0pt}{}{n}{k}",
        "the Stirling number: partitions of $n$ items into $k$ blocks",
    ),
    "Beta": (r"\mathrm{B}(x, y)", r"the Beta function $\Gamma(x)\,\Gamma(y)/\Gamma(x + y)$"),
    "digamma": (r"\psi(x)", r"the digamma function $\Gamma'(x)/\Gamma(x)$"),
    "harmonic": (
        r"\mathrm{H}_{n}",
        r"the harmonic number $1 + 1/2 + \dots + 1/n$; $\mathrm{H}_{n}^{(r)}$ sums $r$th powers",
    ),
    "if": (r"\mathbf{1}\{A\}", "1 if $A$ holds, and 0 if not"),
    "~": (r"f \sim g", "$f/g$ tends to 1"),
}


@dataclass
class Processes:
    """The processes that a document speaks of, in order of first mention."""

    several: bool = False  # then each statement names its own with its parameters
    used: dict[Expr, Process] = field(default_factory=dict)

    def note(self, claim: Claim) -> None:
        for process in claim.processes:
            self.used.setdefault(process.term, process)

    def opening(self, term: Expr | None, domain: list[Inline]) -> list[Inline]:
        """The words before a formula: in which process, and for what, it is stated."""
        if term is None:
            return ["For ", *domain, ","] if domain else ["We have"]
        process = self.used.setdefault(term, build(term))
        words: list[Inline] = ["In ", _title(process)]
        if (self.several or len(self.used) > 1) and not _is_plain(term):
            words += [" ", term]
        return [*words, *([", for ", *domain] if domain else []), ","]

    def rules(self) -> list[Paragraph]:
        return [
            _rule(process, self.several or len(self.used) > 1) for process in self.used.values()
        ]


def _is_plain(term: Expr) -> bool:
    """Whether each parameter is left under its own name, so that the title says all."""
    return all(arg == name(key) for key, arg in zip(term.value[1], term.args, strict=True))


def _title(process: Process) -> str:
    """The title inside a sentence. A rule that is the user's is not the reader's."""
    first, _, rest = process.title.partition(" ")
    if first == "Your":
        return "the urn" if rest == "urn" else "the process"
    return f"the {rest}" if first == "The" else process.title


def _rule(process: Process, named: bool) -> Paragraph:
    title, rule = _title(process), process.rule
    words: list[Inline | Display] = [Styled(title[0].upper() + title[1:], "bold")]
    if named and not _is_plain(process.term) and width(side_tex(process.term)) < _WIDEST_NAME:
        words += [" ", process.term]
    if process.domain:
        words += [", with ", *listed(chained(process.domain))]
    words += [". "]
    if isinstance(rule, Urn):
        words += _urn(rule)
    elif isinstance(rule, Removal):
        words += [
            "A step removes a uniformly chosen block, and returns its items one by one. The law"
            " of the shape is the stationary one. ",
            *_blocks(rule.refill),
        ]
    else:
        words += _blocks(rule)
    if process.horizon:
        words += [" It needs ", *listed(process.horizon), "."]
    return paragraph(*words)


def _blocks(rule: Blocks) -> list[Inline | Display]:
    shares = probabilities(rule)
    join, new = map(neat, shares or (rule.join, rule.new))
    words: list[Inline | Display] = ["The first item founds a block. With ", name("n"), " items"]
    words += [" in ", name("k"), " blocks"] if "blocks" in join.ops | new.ops else [" placed"]
    words += [", the next joins a given block of size ", name("m"), ", or founds a new one, with "]
    words += ["probabilities" if shares else "probabilities in proportion to"]
    both = rf"{side_tex(join)} \qquad\text{{and}}\qquad {side_tex(new)}"
    if width(both) < _WIDEST_NAME:
        words += [Display(Math((Symbol(both),)), ".")]
    else:
        words += [Display(Math((join,))), "and", Display(Math((new,)), ".")]
    if rule.labels is not None:
        words += ["A new block takes one of the unused labels from 1 to ", rule.labels]
        words += [", each as likely as any other."]
    return words


def _urn(rule: Urn) -> list[Inline | Display]:
    words: list[Inline | Display] = ["It starts with ", call("list", *rule.start), " balls"]
    words += [" of its colours. Each draw takes a colour in proportion to its balls"]
    if (step := reinforcement(rule)) is not None:
        return [*words, ", and adds ", step, " of that colour."]
    rows: list[list[Inline]] = [
        [f"colour {c} adds ", call("list", *row)] for c, row in enumerate(rule.add, 1)
    ]
    return [*words, "; ", *listed(rows), "."]


def legend(blocks: Iterable[Block]) -> Table | None:
    """The meaning of each symbol that the blocks show, beyond those of school algebra."""
    ops: set[str] = set()
    for math in mathematics(blocks):
        sides = [side for side in math.sides if isinstance(side, Expr)]
        ops.update(math.signs, *(side.ops - {"if"} for side in sides))
        ops.update("if" for side in sides if r"\mathbf{1}" in side_tex(side))
    rows = tuple(
        (
            (Symbol(symbol),),
            tuple(Symbol(x) if at % 2 else x for at, x in enumerate(text.split("$"))),
        )
        for op, (symbol, text) in _NOTATION.items()
        if op in ops
    )
    return Table("lp", (), rows) if rows else None
