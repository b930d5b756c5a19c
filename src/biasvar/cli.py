"""The `biasvar` command. Heavy libraries load late, so that help and refusals come at once."""

from __future__ import annotations

import argparse
import io
import json
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import fields, replace
from importlib.metadata import version
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from biasvar._errors import InputError
from biasvar.table.options import BOOSTERS, CHOICES, MODELS, Options

if TYPE_CHECKING:
    from biasvar.diagnosis import Diagnosis
    from biasvar.table.dataset import Table
    from biasvar.table.layout import Grid

BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141
LOSSES = ("squared", "half_squared", "absolute", "poisson", "zero_one", "balanced", "log", "brier")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args = _parser().parse_args(argv)
        args.run(args)
    except InputError as error:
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
    from biasvar.table.files import file_name

    options = Options(**{field.name: getattr(args, field.name) for field in fields(Options)})
    if args.report:
        _check_destination(args.report, args.file)
    if sys.stderr.isatty():
        print(f"Reading {file_name(args.file)}", file=sys.stderr)
    grid = _dataset_grid(args, options)

    from biasvar import report
    from biasvar.table.dataset import make_table
    from biasvar.table.decisions import decisions_text

    with redirect_stdout(sys.stderr):  # what the user's model prints is no part of the result
        table = make_table(grid, options)
    del grid  # its text takes more memory than the table
    if not args.json:
        print(decisions_text(table.decisions), end="\n\n", flush=True)
    with redirect_stdout(sys.stderr):
        diagnosis = _diagnosis(table, args)
    if args.report:
        title = f"Predicting {table.target} in {file_name(Path(args.file.name))}"
        _write_whole(args.report, report.to_html(diagnosis, title, table.decisions))
    _show(report.to_json(diagnosis, table) if args.json else diagnosis, args)


def _dataset_grid(args: argparse.Namespace, options: Options) -> Grid:
    """The file's table, unless it is a training log, which has a command of its own."""
    from biasvar.history.forms import holds_log, is_log
    from biasvar.table.layout import read_grid

    pointer = InputError(
        f"This looks like a training log, not a dataset: run `biasvar history {args.file}`."
    )
    try:
        if args.target is None:
            raise InputError("Name the column to predict with --target.")
        grid = read_grid(args.file, options)
    except InputError:
        if holds_log(args.file, options):
            raise pointer from None
        raise
    if is_log(grid.columns):
        raise pointer
    return grid


def _diagnosis(table: Table, args: argparse.Namespace) -> Diagnosis:
    """The diagnosis of the table, with what only the reader knows: its doubts and its length."""
    from biasvar.diagnosis import diagnose

    diagnosis = diagnose(
        table.model,
        table.X,
        table.y,
        target_error=args.target_error,
        cv=table.cv,
        groups=table.groups,
        loss=args.loss,
        scoring=args.scoring,
        sample_weight=table.sample_weight,
        n_jobs=args.jobs,
        random_state=args.seed,
    )
    diagnosis = replace(diagnosis, warnings=(*table.warnings, *diagnosis.warnings))
    diagnosis = diagnosis.with_available(table.available)
    if table.available == len(table.y):
        return diagnosis
    flag = f"To use the whole file and not a sample, pass --max-rows {table.available}."
    return replace(diagnosis, advice=f"{diagnosis.advice} {flag}")


def _history(args: argparse.Namespace) -> None:
    if args.report:
        _check_destination(args.report, args.file)

    from biasvar.history.files import read_file
    from biasvar.history.procedure import diagnose_history
    from biasvar.table.files import file_name

    reading = ("sheet", "header", "separator", "encoding", "decimal", "missing")
    log = read_file(args.file, **{name: getattr(args, name) for name in reading})
    found = diagnose_history(
        log, train=args.train, validation=args.validation, target_error=args.target_error
    )
    if args.report:
        from biasvar.report import history_html

        title = f"The run in {file_name(Path(args.file.name))}"
        _write_whole(args.report, history_html(found, title))
    _show(json.dumps(found.to_dict(), indent=2) if args.json else found, args)


def _show(result: object, args: argparse.Namespace) -> None:
    print(result, flush=True)
    if args.report and not args.json:
        print(f"\nThe report is in {args.report}", flush=True)


def _check_destination(report: Path, source: Path) -> None:
    """Refuse a report that could not be written, before the work that it would waste."""
    if os.path.exists(report):  # noqa: PTH110  (unlike Path.exists, it never raises)
        if not report.is_file():
            raise InputError(f"--report needs a file's name, and {report} is not a file.")
        if source.exists() and report.samefile(source):
            raise InputError(f"The report would overwrite the table {source}: give another name.")
    folder = report.resolve().parent
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"Cannot write {report}: its folder is missing or read-only.")


def _write_whole(path: Path, text: str) -> None:
    """Replace the file in one step, so that a failure leaves the old one or none."""
    draft = path.resolve().with_name(f".biasvar-{os.getpid()}.tmp")
    try:
        draft.write_text(text, encoding="utf-8", errors="replace")
        draft.replace(path.resolve())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help).")


def _amount(text: str) -> float:
    if not 0 <= (value := float(text)) < inf:
        raise argparse.ArgumentTypeError("must be 0 or more")
    return value


def _jobs(text: str) -> int:
    if not (count := int(text)):
        raise argparse.ArgumentTypeError("cannot be 0")
    return count


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="biasvar", description="Find out what to try next on your own table.")
    parser.add_argument("--version", action="version", version=f"biasvar {version('biasvar')}")
    commands = parser.add_subparsers(required=True, dest="command")
    _add_diagnose(commands)
    _add_history(commands)
    return parser


def _add_diagnose(commands: argparse._SubParsersAction) -> None:
    command = commands.add_parser(
        "diagnose",
        help="diagnose a model on a table",
        usage="biasvar diagnose FILE --target COLUMN [options]",
        description="Fit a model to a table, say whether it suffers from bias or variance, "
        "try the remedies, and forecast what more examples would bring.",
    )
    command.set_defaults(run=_diagnose)
    formats = "CSV or TSV, also compressed; a workbook; Parquet; or - for standard input"
    command.add_argument("file", type=Path, metavar="FILE", help=formats)

    add = command.add_argument_group("the problem").add_argument
    add("--target", metavar="COLUMN", help="what to predict; 1, 2, ... if no header")
    add("--task", choices=CHOICES["task"], help="default: as the target suggests")
    models = ", ".join([*MODELS, *BOOSTERS]) + ", 'sklearn.svm.SVR(C=10)' or models.py:name"
    add("--model", default="linear", metavar="NAME", help=models)
    add("--loss", choices=LOSSES, metavar="NAME", help="%(choices)s")
    add("--scoring", metavar="NAME", help="in place of --loss, a scikit-learn scorer: roc_auc, ...")
    add("--weights", metavar="COLUMN", help="each example's weight, in every fit and every score")
    add("--target-error", type=_amount, metavar="X", help="an error that would do")

    add = command.add_argument_group("the splits").add_argument
    add("--groups", metavar="COLUMN", help="keep examples that share this value in one fold")
    add("--time", metavar="COLUMN", help="train on earlier examples and validate on later ones")
    add("--folds", type=int, default=5, metavar="K", help="default: 5")
    add("--max-rows", type=int, metavar="N", help="sample a longer table down to N rows")
    add("--seed", type=int, default=0, metavar="N", help="for every random draw")
    add("--jobs", type=_jobs, metavar="N", help="processes to use; -1 for one on each core")

    add = command.add_argument_group("the columns (each flag may be repeated)").add_argument
    for flag, metavar, effect in [
        ("--drop", "COLUMN", "leave it out"),
        ("--keep", "COLUMN", "use it as a feature although it would be left out"),
        ("--categorical", "COLUMN", "read it as categories, exactly as spelled"),
        ("--numeric", "COLUMN", "read it as numbers, and any other cell as missing"),
        ("--missing", "TEXT", "one more mark of a missing value, such as --missing=-999"),
    ]:
        add(flag, action="append", default=[], metavar=metavar, help=effect)

    add = _add_file_and_output(command).add_argument
    add("--dates", choices=CHOICES["dates"], help="how to read 01/02/2024")


def _add_history(commands: argparse._SubParsersAction) -> None:
    command = commands.add_parser(
        "history",
        help="diagnose a training run from its log",
        usage="biasvar history FILE [options]",
        description="Say what the log of one training run shows, which epoch to keep, "
        "and what to try next.",
    )
    command.set_defaults(run=_history)
    formats = "a table, JSON, or what XGBoost or LightGBM printed; or - for standard input"
    command.add_argument("file", type=Path, metavar="FILE", help=formats)

    add = command.add_argument_group("the log").add_argument
    add("--train", metavar="COLUMN", help="default: the one that goes with --validation")
    add("--validation", metavar="COLUMN", help="the metric to judge; default: a loss")
    add("--target-error", type=_amount, metavar="X", help="an error that would do")
    add("--missing", action="append", default=[], metavar="TEXT", help="marks a value not logged")
    _add_file_and_output(command)


def _add_file_and_output(command: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    """Add the flags that both commands take, and return the group about the file."""
    file = command.add_argument_group("the file (default: as the file suggests)")
    add = file.add_argument
    add("--sheet", metavar="NAME", help="the workbook's sheet")
    add("--header", type=int, metavar="LINE", help="the line of column names; 0 for none")
    add("--separator", metavar="CHAR", help="a character, tab or space")
    add("--encoding", metavar="NAME", help="such as cp1250 or mac_roman")
    add("--decimal", choices=CHOICES["decimal"], help="the decimal mark")

    add = command.add_argument_group("the output").add_argument
    add("--report", type=Path, metavar="FILE", help="also write a self-contained HTML report")
    add("--json", action="store_true", help="print one JSON object in place of the text")
    return file
