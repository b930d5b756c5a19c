"""The `biasvar` command. Heavy libraries load late, so that help and refusals come at once."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields
from importlib.metadata import version
from math import isfinite
from pathlib import Path
from typing import NoReturn

from biasvar.table.options import MODELS, Options, TableError

BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141
LOSSES = ("squared", "half_squared", "absolute", "poisson", "zero_one", "balanced", "log", "brier")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _diagnose(_parser().parse_args(argv))
    except ValueError as error:  # how both the reader and the library refuse their input
        print("biasvar:", " ".join(str(error).split()), file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("\nbiasvar: interrupted.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    return 0


def _diagnose(args: argparse.Namespace) -> None:
    from biasvar.table.layout import read_table

    options = Options(**{field.name: getattr(args, field.name) for field in fields(Options)})
    if args.report:
        _check_destination(args.report, args.file)
    if sys.stderr.isatty():
        print(f"Reading {args.file}", file=sys.stderr)
    table = read_table(args.file, options)
    table.find(options.target)

    from biasvar import diagnose, report
    from biasvar.table.problem import pose

    problem = pose(table, options)
    if not args.json:
        print(report.decisions_text(problem.decisions), end="\n\n", flush=True)
    diagnosis = diagnose(
        problem.model,
        problem.X,
        problem.y,
        target_error=args.target_error,
        cv=problem.cv,
        groups=problem.groups,
        loss=args.loss,
        n_jobs=args.jobs,
        random_state=options.seed,
    )
    if args.report:
        title = f"Predicting {problem.target} in {args.file.name}"
        _write_whole(args.report, report.to_html(diagnosis, title, problem.decisions))
    print(report.to_json(diagnosis, problem) if args.json else diagnosis, flush=True)
    if args.report and not args.json:
        print(f"\nThe report is in {args.report}", flush=True)


def _check_destination(report: Path, source: Path) -> None:
    """Refuse a report that could not be written, before the work that it would waste."""
    if os.path.exists(report):  # noqa: PTH110  (unlike Path.exists, it never raises)
        if not report.is_file():
            raise TableError(f"--report needs a file's name, and {report} is not a file.")
        if source.exists() and report.samefile(source):
            raise TableError(f"The report would overwrite the table {source}: give another name.")
    folder = report.resolve().parent
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise TableError(f"Cannot write {report}: its folder is missing or read-only.")


def _write_whole(path: Path, text: str) -> None:
    """Replace the file in one step, so that a failure leaves the old one or none."""
    draft = path.resolve().with_name(f".biasvar-{os.getpid()}.tmp")
    try:
        draft.write_text(text, encoding="utf-8", errors="replace")
        draft.replace(path.resolve())
    except OSError as error:
        raise TableError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise TableError(f"{message} (see {self.prog} --help).")


def _at_least(lowest: int, kind: type = int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not (isfinite(value := kind(text)) and value >= lowest):
            raise argparse.ArgumentTypeError(f"must be {lowest} or more")
        return value

    return number


def _separator(text: str) -> str:
    character = {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)
    if len(character) != 1:
        raise argparse.ArgumentTypeError("must be one character, 'tab' or 'space'")
    return character


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"{name!r} is not a known encoding") from None
    return name


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="biasvar", description="Find out what to try next on your own table.")
    parser.add_argument("--version", action="version", version=f"biasvar {version('biasvar')}")
    command = parser.add_subparsers(required=True, dest="command").add_parser(
        "diagnose",
        help="diagnose a model on a table",
        usage="biasvar diagnose FILE --target COLUMN [options]",
        description="Fit a model to a table, say whether it suffers from bias or variance, "
        "try the remedies, and forecast what more rows would bring.",
    )
    command.add_argument("file", type=Path, metavar="FILE", help="a CSV, TSV or xlsx file")

    add = command.add_argument_group("the problem").add_argument
    add("--target", required=True, metavar="COLUMN", help="what to predict; 1, 2, ... if no header")
    add("--task", choices=("regression", "classification"), help="default: as the target suggests")
    add("--model", choices=MODELS, default="linear", metavar="NAME", help="%(choices)s")
    add("--loss", choices=LOSSES, metavar="NAME", help="%(choices)s")
    add("--target-error", type=_at_least(0, float), metavar="X", help="an error that would do")

    splits = command.add_argument_group("the splits")
    add = splits.add_mutually_exclusive_group().add_argument
    add("--groups", metavar="COLUMN", help="keep rows that share this value in one fold")
    add("--time", metavar="COLUMN", help="train on earlier rows and validate on later ones")
    add = splits.add_argument
    add("--folds", type=_at_least(2), default=5, metavar="K", help="default: 5")
    add("--max-rows", type=_at_least(1), metavar="N", help="sample a longer table down to N rows")
    add("--seed", type=_at_least(0), default=0, metavar="N", help="for every random draw")
    add("--jobs", type=int, metavar="N", help="processes to use; -1 for one on each core")

    add = command.add_argument_group("the columns (each flag may be repeated)").add_argument
    for flag, metavar, effect in [
        ("--drop", "COLUMN", "leave it out"),
        ("--keep", "COLUMN", "use it as a feature although it would be left out"),
        ("--categorical", "COLUMN", "read it as categories, exactly as spelled"),
        ("--numeric", "COLUMN", "read it as numbers, and any other cell as missing"),
        ("--missing", "TEXT", "one more mark of a missing value, such as --missing=-999"),
    ]:
        add(flag, action="append", default=[], metavar=metavar, help=effect)

    add = command.add_argument_group("the file (default: as the file suggests)").add_argument
    add("--sheet", metavar="NAME", help="the workbook's sheet")
    add("--header", type=_at_least(0), metavar="LINE", help="the line of column names; 0 for none")
    add("--separator", type=_separator, metavar="CHAR", help="a character, tab or space")
    add("--encoding", type=_encoding, metavar="NAME", help="such as cp1251 or shift_jis")
    add("--decimal", choices=("point", "comma"), help="the decimal mark")
    add("--dates", choices=("day-first", "month-first"), help="how to read 01/02/2024")

    add = command.add_argument_group("the output").add_argument
    add("--report", type=Path, metavar="FILE", help="also write a self-contained HTML report")
    add("--json", action="store_true", help="print one JSON object in place of the text")
    return parser
