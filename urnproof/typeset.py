"""Write a document to a .tex file or, by the TeX engine on PATH, to a PDF."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from urnproof.exact.errors import InputError, InternalError
from urnproof.output import write_file

if TYPE_CHECKING:
    from urnproof.api.written import Written
    from urnproof.proofs.writeup.document import Document

Place = str | os.PathLike[str]
Result = TypeVar("Result", bound="Written")


@dataclass(frozen=True)
class Outputs:
    """The files that a command was asked for. Make it before long work, to fail early."""

    latex: Place | None = None
    pdf: Place | None = None
    fragment: bool = False
    inputs: tuple[Place, ...] = ()  # files that must not be overwritten

    def __post_init__(self) -> None:
        if self.fragment and self.latex is None:
            raise InputError("fragment needs a file: give one with --latex")
        seen = {os.path.realpath(path): "it is being checked" for path in self.inputs}
        for path in (self.latex, self.pdf):
            if path is None:
                continue
            if Path(path).is_dir():
                raise InputError(f"cannot write {path}: it is a folder")
            if not Path(path).parent.is_dir():
                raise InputError(f"cannot write {path}: there is no folder {Path(path).parent}")
            if (real := os.path.realpath(path)) in seen:
                raise InputError(f"cannot write {path}: {seen[real]}")
            seen[real] = "the LaTeX and the PDF need a file each"

    def written(self, result: Result) -> Result:
        """Write the files, if there are any, and give the result back.

        A run in which a claim is in error has failed, so it replaces no file.
        """
        paths = [path for path in (self.latex, self.pdf) if path is not None]
        error = result._error()
        for path in filter(os.path.isfile, paths if error else ()):
            kind = InputError if isinstance(error, InputError) else InternalError
            raise kind(f"{path} is left as it was, since a claim is in error: {error}")
        if paths:
            self._write(result._document())
        return result

    def _write(self, document: Document) -> None:
        from urnproof.proofs.writeup.tex import tex
        from urnproof.tex_engine import TexError, compiled

        if self.latex is not None:
            write_file(self.latex, tex(document, fragment=self.fragment))
        if self.pdf is None:
            return
        source = tex(document)
        try:
            write_file(self.pdf, compiled(source)[0])
        except TexError as error:
            kept = self.latex
            if kept is None:
                kept = _unused(Path(self.pdf))
                write_file(kept, source)
            raise InputError(f"cannot make {self.pdf}: {error}. The LaTeX is in {kept}") from None


def _unused(pdf: Path) -> Path:
    """A name for the source beside the PDF. A file of that name may be the user's own paper."""
    path, count = pdf.with_suffix(".tex"), 1
    while path == pdf or os.path.lexists(path):
        count += 1
        path = pdf.with_name(f"{pdf.stem}-{count}.tex")
    return path
