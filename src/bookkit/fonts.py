"""The site's fonts, for the figures and the PDF to use too."""

import io
from pathlib import Path

from fontTools.ttLib import TTFont

from bookkit.files import fingerprint, write

_FAMILY = "Source Sans 3"
_FACES = {"Regular": ("normal", 400), "It": ("italic", 400), "Semibold": ("normal", 700)}


def unpacked(web_font: Path, folder: Path) -> Path:
    """A copy that Matplotlib and Typst can read."""
    path = folder / f"{web_font.stem}-{fingerprint(web_font)}.otf"
    if not path.exists():
        font, buffer = TTFont(web_font, recalcBBoxes=False, recalcTimestamp=False), io.BytesIO()
        font.flavor = None
        font.save(buffer)
        write(path, buffer.getvalue())
    return path


def use_in_figures() -> None:
    """Draw in the captions' typeface. Call this from the book folder, where cells run."""
    from matplotlib import font_manager, get_cachedir, rcParams

    for face, (style, weight) in _FACES.items():
        path = unpacked(Path(f"_static/fonts/SourceSans3-{face}.woff"), Path(get_cachedir()))
        entry = font_manager.FontEntry(
            fname=str(path), name=_FAMILY, style=style, weight=weight, size="scalable"
        )
        font_manager.fontManager.ttflist.insert(0, entry)
    rcParams["font.family"] = [_FAMILY, "DejaVu Sans"]
    rcParams["mathtext.fontset"], rcParams["mathtext.fallback"] = "custom", "stixsans"
    rcParams["mathtext.rm"] = rcParams["mathtext.sf"] = _FAMILY
    rcParams["mathtext.it"] = rcParams["mathtext.cal"] = f"{_FAMILY}:italic"
    rcParams["mathtext.bf"] = rcParams["mathtext.bfit"] = f"{_FAMILY}:bold"
