"""What kind of thing a formula is (a number, a condition, an outcome), and which names count."""

from urnproof.exact.formula import (
    BINDERS,
    CONNECTIVES,
    MOMENTS,
    OUTCOMES,
    RELATIONS,
    STATISTICS,
    Expr,
    N,
    is_conditional,
    walk,
)

_GREEK_NAMES = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho
sigma tau upsilon phi chi psi omega"""
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξπρστυφχψω", strict=True))
NUMBER, CONDITION, OUTCOME, OTHER = "a number", "a condition", "an outcome", "a declaration"
# The arguments that are an index or a count.
_COUNTS = {
    **dict.fromkeys(("rf", "ff", "binomial"), (1,)),
    **dict.fromkeys(("factorial", "harmonic", "a", "X", "K", "largest", *OUTCOMES), (0,)),
    **dict.fromkeys(("stirling1", "stirling2", "Z", "N", "balls"), (0, 1)),
    **dict.fromkeys(("sum", "prod"), (2, 3)),
}


def sort(formula: Expr) -> str:
    if formula.op in RELATIONS + CONNECTIVES or formula.op == "exchangeable":
        return CONDITION
    if formula.op in OUTCOMES or formula.op == "list":
        return OUTCOME
    return OTHER if formula.op in ("integer", "real", "process") else NUMBER


def misplaced(node: Expr) -> str | None:
    """Why this node's own arguments do not fit it, if they do not."""
    op, sorts = node.op, [sort(arg) for arg in node.args]
    allowed: list[tuple[str, ...]] = [(NUMBER,)] * len(sorts)
    if op in CONNECTIVES:
        allowed = [(CONDITION,)] * len(sorts)
    elif op in ("=", "!=") and sorts[0] == OUTCOME:
        allowed = [(OUTCOME,)] * 2
        if complaint := _out_of_order(*sorted(node.args, key=lambda arg: arg.op == "list")):
            return complaint
    elif op == "list":
        allowed = [(NUMBER, OUTCOME)] * len(sorts)
    elif op in ("if", "under"):
        allowed[0] = (CONDITION if op == "if" else OTHER,)
    elif op in MOMENTS:
        if op == "P":
            allowed[0] = (CONDITION, OUTCOME)
        if is_conditional(node):
            allowed[-1] = (CONDITION, OUTCOME, NUMBER)
        if any(arg.op == "list" for arg in node.args):
            return "a list must be compared with an outcome, as in P(shape = [3, 2])"
    elif op == "exchangeable":
        fits = node.args[0].op in ("sequence", "partition") and node.args[0].args == (N,)
        return None if fits else "exchangeable takes sequence or partition, with no @"
    if op in ("integer", "real", *BINDERS) and node.args[op in BINDERS].op != "name":
        return f"the {'second ' * (op in BINDERS)}argument of {op} must be a name"
    for found, fits_here in zip(sorts, allowed, strict=True):
        if found not in fits_here:
            return f"'{'-' if op == 'neg' else op}' needs {fits_here[0]} here, not {found}"
    return None


def _out_of_order(outcome: Expr, listed: Expr) -> str | None:
    """A shape or a partition is written in one order, and would equal nothing in any other."""
    if not listed.ops <= {"list", "num"} or outcome.op not in ("shape", "partition"):
        return None
    if outcome.op == "shape" and listed.depth == 2:
        sizes = sorted((x for x in listed.args if x.value), key=lambda x: -x.value)
        right = listed.with_args(sizes)
        return None if right == listed else f"a shape descends, and has no zeros: write {right}"
    if outcome.op == "partition" and all(x.depth == 2 for x in listed.args):
        blocks = [x.with_args(sorted(x.args, key=lambda item: item.value)) for x in listed.args]
        right = listed.with_args(sorted(blocks, key=lambda block: block.args[0].value))
        return None if right == listed else f"items and blocks come in order: write {right}"
    return None


def is_index_name(word: object) -> bool:
    return word in ("i", "j", "k", "l", "m", "n", "g", "t")


def counted_names(formula: Expr) -> set[str]:
    """The names that the formula uses as an index or a count."""
    found: set[str] = set()
    for node in walk(formula):
        counts = [node.args[position] for position in _COUNTS.get(node.op, ())]
        if node.op in ("=", "!=") and any(
            a.op in STATISTICS and a.op != "balls" for a in node.args
        ):
            counts = list(node.args)
        for count in counts:
            found |= _summands(count)
    return found


def _summands(count: Expr) -> set[str]:
    """The names in a sum of whole multiples of names. n*u counts without u being whole."""
    parts = count.args
    if count.op == "*":
        parts = tuple(a for a in parts if a.op != "num" or a.value.denominator != 1)
    if count.op in ("+", "neg") or (count.op == "*" and len(parts) == 1):
        return {word for part in parts for word in _summands(part)}
    return {count.value} if count.op == "name" else set()
