"""TeX to Typst, by pandoc."""

import json
import subprocess

import pypandoc

from bookkit.project import BuildError

_BETWEEN = "// next"


def to_typst(equations: list[tuple[str, bool]]) -> list[str]:
    """Translate pairs of (TeX, whether it is displayed), all in one call."""
    if not equations:
        return []
    blocks: list[object] = []
    for tex, displayed in equations:
        kind = {"t": "DisplayMath" if displayed else "InlineMath"}
        blocks.append({"t": "Para", "c": [{"t": "Math", "c": [kind, tex]}]})
        blocks.append({"t": "RawBlock", "c": ["typst", _BETWEEN]})
    document = json.dumps({"pandoc-api-version": [1, 23], "meta": {}, "blocks": blocks})
    command = [pypandoc.get_pandoc_path(), "-f", "json", "-t", "typst", "--fail-if-warnings"]
    done = subprocess.run(command, input=document, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise BuildError(f"the PDF cannot set an equation:\n{done.stderr}")
    return [text.strip()[1:-1].strip() for text in done.stdout.split(_BETWEEN)[:-1]]
