"""Arguments and exit status. The engine is imported only once a command runs, so that --help is quick."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from colonialwalk import __version__
from colonialwalk.errors import InputError, NoResultError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = vars(_parser().parse_args(argv))
    from colonialwalk.cli import commands

    try:
        getattr(commands, arguments.pop("command"))(**arguments)
    except (InputError, NoResultError) as error:
        print(f"colonialwalk: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 3
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="colonialwalk",
        description="TAVI planning from one contrast CT. Research software, not a medical device.",
        epilog="Exit status: 0 done; 2 bad input or usage; 3 the scan gives no trustworthy result.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, out: str = "DIR") -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        sub.add_argument("--out", type=Path, required=True, metavar=out, help="where to write the result")
        sub.add_argument(
            "--seed", type=_at_least(0), default=0, metavar="S", help="of all random choices (default 0)"
        )
        return sub

    command("demo", "simulate a scan and plan it")

    plan = command("plan", "find the eight valve landmarks and measure from them")
    plan.add_argument("scan", type=Path, metavar="CT", help="NIfTI, NRRD or MetaImage file, or DICOM folder")
    plan.add_argument("--model", type=Path, metavar="FILE", help="instead of the bundled model")

    simulate = command("simulate", "write simulated scans with their true landmarks", "DATASET")
    simulate.add_argument("--cases", type=_at_least(1), required=True, metavar="N")
    simulate.add_argument(
        "--ungated", action="store_true", help="chest scans with motion, not gated cardiac ones"
    )

    train = command("train", "train a model on labelled and simulated scans", "FILE")
    _add_training_arguments(train)
    train.add_argument(
        "--folds", type=_at_least(2), metavar="K", help="also cross-validate, for the model's card"
    )

    evaluate = command("evaluate", "measure errors on labelled scans")
    _add_training_arguments(evaluate)
    source = evaluate.add_mutually_exclusive_group()
    source.add_argument("--model", type=Path, metavar="FILE", help="instead of the bundled model")
    source.add_argument(
        "--folds", type=_at_least(2), metavar="K", help="cross-validate by patient, training K models"
    )
    return parser


def _add_training_arguments(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("kind", choices=["valve"])
    sub.add_argument(
        "datasets", type=Path, nargs="+", metavar="DATASET", help="a folder with a folder per patient"
    )
    sub.add_argument(
        "--simulated", type=_at_least(0), metavar="N", help="simulated scans to train on as well"
    )


def _at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return whole_number
