"""What a chapter calls to put numbers, claims, figures and files into the book.

Importing this applies the book's plot style. Outside the build, as in a downloaded
notebook, figures are simply shown and claims are still checked.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bookkit.authoring import SEED, attachment, claim, explorer, figure, number

__all__ = ["SEED", "attachment", "claim", "explorer", "figure", "number"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a build that runs no cell need not import the library.
    if name in __all__:
        return getattr(import_module("bookkit.authoring"), name)
    raise AttributeError(f"module 'bookkit' has no attribute {name!r}")
