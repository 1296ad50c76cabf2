"""Read the counts of each type: from words, or from a table as a spreadsheet saves it."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from urnproof.exact.errors import InputError, LimitError, nearest

LAYOUTS = ("long", "rows", "columns")
MAX_BYTES = 50_000_000
_HEADINGS = {
    "count": r"(\w+ )?counts?|n|(number|no|num)( of \w+)?|freq|frequency|abundance|copies|observed",
    "type": r"(type|allele|haplotype|variant|species|otu|asv|name)s?( name| id)?",
    "group": r"(locus|loci|gene|marker|population|pop|sample|site|group|assemblage)s?( name| id)?",
    "total": r"(grand )?totals?|sum",
    "note": r"(note|comment|remark)s?",
}
_NUMBER = re.compile(r"[-+−]?(\d[\d., '’]*|\.\d+)([eE][-+]?\d{1,3})?")
_BOTCHED = re.compile(r"\d|^#|^inf(inity)?$", re.IGNORECASE)  # a bad count, and no heading
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", ".")

Samples = dict[str, list[int]]


@dataclass(frozen=True)
class _Row:
    line: int
    cells: list[str]


def read_tally(text: str, place: str, *, commas_group: bool = False) -> int:
    """One count. Digits may be grouped, unless the mark could be a decimal point."""
    if text.lower() in _MISSING:
        raise InputError(f"{place}: the count is missing; write 0 for a type that was not seen")
    if not _NUMBER.fullmatch(text) or len(text) > 40:
        raise InputError(f"{place}: the count {text[:40]!r} is not a number")
    if text[0] in "-−":
        raise InputError(f"{place}: the count {text} is negative")
    if grouped := re.fullmatch(r"[1-9]\d{0,2}([., '’])\d{3}(\1\d{3})*", text):
        mark = grouped[1]
        if not grouped[2] and (mark == "." or (mark == "," and not commas_group)):
            raise InputError(f"{place}: {text} may be a decimal or thousands; write digits only")
        return int(text.replace(mark, ""))
    if re.fullmatch(r"\+?\d*[.,]?\d*([eE].*)?", text):
        value = Decimal(text.replace(",", "."))
        if value == int(value):
            return int(value)
    raise InputError(f"{place}: the count {text} is not a whole number")


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def read_table(
    path: str | os.PathLike[str], layout: str | None = None, by: Sequence[str] | None = None
) -> Samples:
    """The counts of each sample in the file, by name, in the order of first appearance."""
    with Path(path).open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise LimitError(f"{path} is larger than {MAX_BYTES // 10**6} MB")
    try:
        return _Table(unicodedata.normalize("NFC", data.decode("utf-8-sig"))).samples(layout, by)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as CSV UTF-8") from None
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None


def _role(heading: str) -> str | None:
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"\(.*\)", "", heading.lower())))
    return next((role for role, names in _HEADINGS.items() if re.fullmatch(names, words)), None)


def _rows(text: str, separator: str) -> Iterator[_Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for raw in reader:
        cells = [" ".join(cell.split()) for cell in raw]
        if any(cells) and not re.match(r"#( |$)|sep=", cells[0]):
            yield _Row(reader.line_num, cells)


class _Table:
    def __init__(self, text: str) -> None:
        lines = text[:100_000].splitlines()
        # The separator is on nearly every line. Of two such, the comma may be a decimal mark.
        marks = [
            mark for mark in "\t;|, " if 2 * sum(mark in s for s in lines) > sum(map(bool, lines))
        ]
        self.separator = marks[0] if marks else max(",\t;", key=text.count)
        rows = list(_rows(text, self.separator))
        used = sorted({i for row in rows for i, cell in enumerate(row.cells) if cell})
        if len(used) * len(rows) > MAX_BYTES:
            raise InputError("the rows differ too much in length to be one table")
        rows = [
            _Row(row.line, [row.cells[i] if i < len(row.cells) else "" for i in used])
            for row in rows
        ]
        start = self._header_at(rows)
        self.header = [] if start is None else rows[start].cells
        body = rows if start is None else rows[start + 1 :]
        self.rows = [row for row in body if row.cells != self.header]  # tables pasted together
        if not self.rows:
            raise InputError("there are no counts")
        self.width = len(used)
        self.roles = [_role(cell) for cell in self.header] or [None] * self.width

    @staticmethod
    def _header_at(rows: Sequence[_Row]) -> int | None:
        """The header is the last row of words before the numbers, or one that names its columns."""
        found = None
        for i, row in enumerate(rows[:50]):
            filled = [cell for cell in row.cells if cell.lower() not in _MISSING]
            if len(filled) < min(2, len(row.cells)):
                if found is not None and any(map(_role, rows[found].cells)):
                    break
                continue
            numbers = any(map(is_number, filled))
            if found is not None and (numbers or any(map(_role, rows[found].cells))):
                break
            # Types or samples may be named by numbers, under a corner that is a heading or empty.
            corner = not row.cells[0] or _role(row.cells[0]) in ("type", "group")
            named = corner and len(filled) > 1 + bool(row.cells[0])
            if len(row.cells) == 2 and not any(map(_role, filled)) and _BOTCHED.search(filled[1]):
                break
            if numbers and not (named and not re.search(r"\d", row.cells[0])):
                break
            found = i
        return found

    def samples(self, layout: str | None, by: Sequence[str] | None) -> Samples:
        one_row = len(self.rows) == 1 and all(map(is_number, self.rows[0].cells))
        if one_row and not layout and not any(self.roles):
            return {"": [self._count(self.rows[0], i) for i in range(self.width)]}
        layout = layout or ("long" if by is not None else self._layout())
        if layout == "long":
            return self._long(by)
        if by is not None:
            raise InputError("--by names columns of the long layout only")
        return self._wide(layout)

    def _numeric(self, column: int) -> bool:
        cells = [row.cells[column] for row in self.rows if row.cells[column]]
        return 2 * sum(map(is_number, cells)) > len(cells)

    def _layout(self) -> str:
        if "count" in self.roles or self.width <= 2:
            return "long"
        unnamed = [i for i in range(self.width) if self.roles[i] is None]
        empty = {i for i in unnamed if not any(row.cells[i] for row in self.rows)}
        if sum(i in empty or self._numeric(i) for i in unnamed if i or any(self.roles)) <= 1:
            return "long"
        if ("type" in self.roles) != ("group" in self.roles):
            return "columns" if "type" in self.roles else "rows"
        if self.roles[:2] == ["group", "type"]:
            return "columns"
        raise InputError(
            "several columns hold numbers: say whether each sample is a row or a column, or the"
            " last column has the counts, with --layout rows, columns or long"
        )

    def _count(self, row: _Row, column: int) -> int:
        place = f"row {row.line}"
        if self.width > 2 and self.header and self.header[column]:
            place += f", column {self.header[column]}"
        return read_tally(row.cells[column], place, commas_group=self.separator == ",")

    def _long(self, by: Sequence[str] | None) -> Samples:
        columns = range(self.width)
        named = [i for i in columns if self.roles[i] == "count"]
        if len(named) > 1:
            named = [i for i in named if not self.header[i].lower().startswith("freq")]
        if len(named) > 1:
            both = " and ".join(self.header[i] for i in named[:2])
            raise InputError(f"{both} both look like counts: keep one, or use --layout columns")
        numeric = [i for i in columns if self._numeric(i)]
        count = (named or numeric or columns)[-1] if self.header else columns[-1]
        others = [i for i in columns if i != count and self.roles[i] not in ("note", "total")]
        groups = [i for i in others if self.roles[i] == "group"]
        if by is not None:
            groups = [self._column(name) for name in by]
        others = [i for i in others if i not in groups and self.roles[i] != "group"]
        labels = [i for i in others if i < count or i not in numeric]
        types = [i for i in others if self.roles[i] == "type"] or labels[-1:]
        if not self.header:
            groups = labels[:-1]
        elif by is None:
            for i in labels:
                cells = [row.cells[i] for row in self.rows]
                if i not in types and self.header[i] and 1 < len(set(cells)) < len(cells):
                    raise InputError(
                        f"the column {self.header[i]} may divide the rows into samples:"
                        ' name the columns that do with --by, or none with --by ""'
                    )
        for row in self.rows:
            if self.header and any(
                row.cells[i] for i in columns[count + 1 :] if not self.header[i]
            ):
                raise InputError(f"row {row.line} has more cells than the header")
        return _collect(
            (
                row.line,
                " ".join(self._label(row, i) for i in groups),
                " ".join(row.cells[i] for i in types),
                self._count(row, count),
            )
            for row in self.rows
        )

    def _wide(self, layout: str) -> Samples:
        naming = [i for role in ("group", "type") for i, r in enumerate(self.roles) if r == role]
        if not naming and (not self._numeric(0) or self.header[:1] == [""]):
            naming = [0]
        elif not naming and self.header:
            raise InputError(
                f"the column {self.header[0]} may hold names or counts: head it with type or"
                " sample, or put a column of names before it"
            )
        columns = [i for i in range(self.width) if i not in naming and self.roles[i] != "note"]

        def entries() -> Iterator[tuple[int, str, str, int]]:
            for row in self.rows:
                labels = [self._label(row, i) for i in naming] or [f"row {row.line}"]
                for i in columns:
                    heading = (self.header and self.header[i]) or f"column {i + 1}"
                    *groups, kind = (
                        [*labels, heading]
                        if layout == "rows"
                        else [*labels[:-1], heading, labels[-1]]
                    )
                    yield row.line, " ".join(groups), kind, self._count(row, i)

        return _collect(entries())

    def _label(self, row: _Row, column: int) -> str:
        if not row.cells[column] and not any(_role(cell) == "total" for cell in row.cells):
            what = (self.header and self.header[column]) or "name"
            raise InputError(f"row {row.line}: the {what} is missing; repeat it on every row")
        if re.search(r"[\x00-\x1f\x7f]", row.cells[column]):
            raise InputError(f"row {row.line}: {row.cells[column]!r} has a control character")
        return row.cells[column]

    def _column(self, name: str) -> int:
        lower = [cell.lower() for cell in self.header]
        if name.lower() not in lower:
            raise InputError(f"there is no column {name}.{nearest(name, self.header)}")
        return lower.index(name.lower())


def _collect(entries: Iterator[tuple[int, str, str, int]]) -> Samples:
    """Gather (row, sample, type, count), less the totals that a spreadsheet adds."""
    samples: Samples = {}
    spellings: dict[str, str] = {}
    seen: dict[tuple[str, str], int] = {}
    is_total = re.compile(_HEADINGS["total"], re.IGNORECASE).fullmatch
    for line, sample, kind, count in entries:
        if is_total(sample.strip()) or (
            not sample.strip() and is_total(kind) and "" not in samples
        ):
            continue
        if is_total(kind):
            if count != (found := sum(samples.get(sample, ()))):
                raise InputError(f"row {line}: the total is {count}, but the counts add to {found}")
            continue
        if kind and seen.setdefault((sample, kind), line) != line:
            raise InputError(
                f"row {line}: the type {kind} is also on row {seen[sample, kind]};"
                " add them up, or name the column that tells them apart with --by"
            )
        if sample not in samples:
            letters = unicodedata.normalize("NFKC", sample).casefold()
            spelling = re.sub(r"\.(?!\S)", "", letters)
            if (twin := spellings.setdefault(spelling, sample)) != sample:
                raise InputError(f"row {line}: {sample!r} and {twin!r} look like one sample")
        samples.setdefault(sample, []).append(count)
    if not samples:
        raise InputError("there are no counts")
    return samples
