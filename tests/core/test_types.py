"""What a type checker sees of the package's names."""

import re
from pathlib import Path

from mypy import api

import biasvar as bv


def test_every_public_name_has_a_real_type_and_no_other_name_exists(tmp_path, monkeypatch):
    monkeypatch.setenv("MYPYPATH", str(Path(bv.__file__).parents[1]))
    program = tmp_path / "program.py"
    lines = [f"reveal_type(bv.{name})" for name in dir(bv)]
    program.write_text("\n".join(["import biasvar as bv", *lines, "bv.no_such_name"]))
    options = ["--follow-imports=silent", "--no-site-packages", "--ignore-missing-imports"]
    output = api.run([str(program), *options, f"--cache-dir={tmp_path}"])[0]
    assert re.findall(r"error: (.*?)  ", output) == ['Module has no attribute "no_such_name"']
    revealed = re.findall(r'Revealed type is "(.*)"', output)
    assert len(revealed) == len(lines)
    assert not {"Any", "object", "builtins.object"} & set(revealed)
