"""Read a claim file. A fault in one claim stays with that claim; one in the file is an error."""

from __future__ import annotations

import os
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from urnproof.exact.errors import InputError, LimitError, nearest
from urnproof.exact.notation import define
from urnproof.exact.parse import Definition, parse_process
from urnproof.proofs.entries import Entry, Source
from urnproof.proofs.verdict import VERDICTS

FORMAT = 1
AUDITS = ("scalas", "hanel")
MAX_CHARACTERS = 10_000_000
_TEXTS = ("title", "citation", "source", "caveat", "note", "process", "where")
_FILE_KEYS: dict[str, type] = {
    **dict.fromkeys(_TEXTS, str),
    **{"format": int, "definitions": dict, "processes": dict, "claim": list},
}
_CLAIM_KEYS: dict[str, type] = {
    **dict.fromkeys(("statement", "definition", "id", "process", "where", "expect"), str),
    **dict.fromkeys(("title", "topic", "kind", "note"), str),
    **{"correction": dict, "uses": list, "up_to": int, "reconstructed": bool},
}
_TYPE_NAMES = {
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
    dict: "a table",
    list: "a list",
}
_UNDER = re.compile(r"(\bunder\s*\(\s*)(\w+)(?=\s*,)")
# Strings and comments are matched too, so that a header inside one is not taken for a claim.
_LANDMARKS = re.compile(
    r"""^[ \t]*(?P<header>\[\[[ \t]*["']?claim["']?[ \t]*\]\])|#.*"""
    r'''|"""(?:\\[\s\S]|[^\\])*?"{3,5}|\'\'\'[\s\S]*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*\'''',
    re.MULTILINE,
)


def audit_entries(source: str | None = None) -> list[Entry]:
    """The claims of one audited publication, or of all."""
    if source is not None and source.lower() not in AUDITS:
        hint = nearest(source, AUDITS) or f" The audits are {' and '.join(AUDITS)}."
        raise InputError(f"there is no audit of {source}.{hint}")
    files = [f"{name}.toml" for name in ([source.lower()] if source else AUDITS)]
    folder = Path(__file__).parent / "audits"
    return [e for file in files for e in parse_claims(read_text(folder / file), file)]


def read_claims(path: str | os.PathLike[str]) -> list[Entry]:
    return parse_claims(read_text(path), os.fspath(path))


def read_text(path: str | os.PathLike[str]) -> str:
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"{path} is longer than {MAX_CHARACTERS:,} characters")
    return text


def parse_claims(text: str, file: str = "") -> list[Entry]:
    """The entries of a claim file, in order.

    >>> [entry.line for entry in parse_claims('format = 1\\n[[claim]]\\nstatement = "1 = 1"')]
    [2]
    """
    data = _toml(text, file)
    if type(data.get("format")) is int and data["format"] != FORMAT:
        raise InputError(f"{file} has format {data['format']}, and this release reads {FORMAT}")
    if isinstance(data.get("claim"), dict):
        raise InputError(f"{file}: start each claim with [[claim]], in double brackets")
    key, definitions = "", dict[str, Definition]()
    try:
        for key, value in data.items():
            _require_key(key, value, _FILE_KEYS)
        processes = data.get("processes", {})
        for key, body in processes.items():
            _require_text(key, body)
        for key, body in data.get("definitions", {}).items():
            _require_text(key, body)
            definitions = define({key: _spelled_out(body, processes)}, definitions)
        key, shared = "process", Entry("", file=file)
        shared = _with(shared, data, ("process", "where"), processes)
    except InputError as error:
        raise type(error)(f"{file}:{_line_of(key, text)}: {error}") from None
    tables = data.get("claim", [])
    if not tables or not all(isinstance(table, dict) for table in tables):
        raise InputError(f"{file} has no claims: start each with [[claim]]")
    citation = data.get("citation", data.get("source", ""))
    source = Source(data.get("title", ""), citation, data.get("caveat", ""), data.get("note", ""))
    lines, entries, ids = _claim_lines(text), [], set()
    for position, table in enumerate(tables):
        line = lines[position] if len(lines) == len(tables) else 0
        entry = replace(shared, source=source, line=line, definitions=definitions)
        entry = replace(entry, id=str(table.get("id", "")))
        try:
            if entry.id and entry.id in ids:
                raise InputError("an earlier claim has the same id")
            entry = _entry(entry, table, processes)
            if "definition" in table:
                definitions = define(entry.statement, definitions)
        except InputError as error:
            entry = replace(entry, statement=str(table.get("statement", "")), error=str(error))
        ids.add(entry.id)
        entries.append(entry)
    return entries


def _toml(text: str, file: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not valid TOML: {error}.{_hint(str(error), text)}") from None


def _hint(error: str, text: str) -> str:
    if "\\" in error or "hex" in error:
        return " Put LaTeX in 'single quotes'."
    place = re.search(r"line (\d+), column (\d+)", error)
    found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    if found.isascii():
        return ""
    return f" There stands a {unicodedata.name(found, 'special character').lower()}: retype it."


def _require_key(key: str, value: Any, known: Mapping[str, type]) -> None:
    if key not in known:
        hint = nearest(key, known) or f" The keys are {', '.join(sorted(known))}."
        raise InputError(f"unknown key {key}.{hint}")
    if type(value) is not known[key] and (key, type(value)) != ("id", int):
        raise InputError(f"{key} must be {_TYPE_NAMES[known[key]]}")
    if key in ("statement", "definition", "where"):
        _require_no_escape(key, value)


def _require_no_escape(key: str, value: str) -> None:
    r"""In double quotes, TOML turns \theta into a tab and "heta", and \beta and \frac likewise."""
    if re.search(r"[\b\f]|\t(?:heta|imes|au|o|frac|ext)\b|\r(?:ho|ight)\b", value):
        raise InputError(f"{key} has lost a backslash: put LaTeX in 'single quotes'")


def _require_text(key: str, value: Any) -> None:
    """An item of [definitions] or [processes]."""
    if key in ("process", "where", "format", "title"):
        raise InputError(f"{key} belongs at the top of the file, above every [table]")
    if not isinstance(value, str):
        raise InputError(f"{key} must be {_TYPE_NAMES[str]}")
    _require_no_escape(key, f"{key} {value}")


def _spelled_out(formula: str, processes: dict[str, str]) -> str:
    """The formula with the text of each named process that it reads `under`."""
    return _UNDER.sub(lambda found: found[1] + processes.get(found[2], found[2]), formula)


def _process(text: str, processes: dict[str, str]) -> str | None:
    if text.isidentifier() and text not in processes and (hint := nearest(text, processes)):
        try:
            parse_process(text)
        except InputError:
            raise InputError(f"unknown process {text}.{hint}") from None
    return processes.get(text, text) or None


def _with(entry: Entry, table: dict[str, Any], keys: Any, processes: dict[str, str]) -> Entry:
    values = {key: table[key] for key in keys if key in table}
    if "process" in values:
        values["process"] = _process(values["process"].strip(), processes)
    return replace(entry, **values)


def _entry(base: Entry, table: dict[str, Any], processes: dict[str, str]) -> Entry:
    """`base` with the table's keys in place of its own."""
    for key, value in table.items():
        _require_key(key, value, _CLAIM_KEYS)
    entry = _with(base, table, table.keys() - {"definition", "correction", "id"}, processes)
    entry = replace(entry, id=str(table.get("id", base.id)), uses=tuple(map(str, entry.uses)))
    if "definition" in table:
        if "statement" in table:
            raise InputError("give a statement or a definition, not both")
        entry = replace(entry, statement=table["definition"], kind="definition")
    entry = replace(entry, statement=_spelled_out(entry.statement, processes))
    if not entry.statement.strip():
        raise InputError("it has no statement")
    if entry.expect is not None:
        entry = replace(entry, expect=(expect := entry.expect.strip().lower()))
        if expect not in VERDICTS:
            raise InputError(f"expect is one of {', '.join(VERDICTS)}.{nearest(expect, VERDICTS)}")
    if entry.is_definition and (entry.expect or "correction" in table):
        raise InputError("a definition has no verdict, so it takes no expect or correction")
    if "correction" not in table:
        return entry
    try:
        if "correction" in table["correction"]:
            raise InputError("there cannot be another correction")
        correction = _entry(replace(entry, expect=None, note=""), table["correction"], processes)
    except InputError as error:
        raise type(error)(f"in its correction, {error}") from None
    return replace(entry, correction=correction)


def _claim_lines(text: str) -> list[int]:
    lines, line, seen = [], 1, 0
    for match in _LANDMARKS.finditer(text):
        if match["header"]:
            line, seen = line + text.count("\n", seen, match.start()), match.start()
            lines.append(line)
    return lines


def _line_of(key: str, text: str) -> int:
    found = re.search(rf"""^[ \t\["']*{re.escape(key)}["' \t]*[=.\]]""", text, re.MULTILINE)
    return text.count("\n", 0, found.start() if found else 0) + 1
