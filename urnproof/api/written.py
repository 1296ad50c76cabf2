"""What lets a result be written as LaTeX, and shown as mathematics in a notebook."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from urnproof.proofs.writeup.document import Document


class Written(ABC):
    @abstractmethod
    def _document(self) -> Document: ...

    def _glance(self) -> Document:
        """What a notebook shows."""
        return self._document()

    def _error(self) -> Exception | None:
        """Why a part of the result is missing."""
        return None

    def latex(self, *, fragment: bool = False) -> str:
        r"""A whole LaTeX document or, with `fragment`, a part for \input."""
        from urnproof.proofs.writeup.tex import tex

        return tex(self._document(), fragment=fragment)

    def _repr_markdown_(self) -> str:
        from urnproof.proofs.writeup.markdown import markdown

        return markdown(self._glance())

    @abstractmethod
    def _repr_latex_(self) -> str:
        """Mathematics alone, for a front end that has no Markdown."""
