"""Arguments and exit status. The engine is imported only once a command runs, so that --help is quick."""

import argparse
import os
import pkgutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from colonialwalk import __version__
from colonialwalk.errors import InputError, NoResultError
from colonialwalk.simulation import COHORTS


def main(argv: Sequence[str] | None = None) -> int:
    arguments = vars(_parser().parse_args(argv))
    # Our matrices are small: BLAS's own threads would only take time to start, and spin beside ours.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        pkgutil.resolve_name(f"colonialwalk.cli.{arguments.pop('run')}")(**arguments)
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
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: str, purpose: str, out: str = "DIR") -> argparse.ArgumentParser:
        sub = commands.add_parser(
            run.partition(":")[2], help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}."
        )
        sub.set_defaults(run=run)
        sub.add_argument("--out", type=Path, required=True, metavar=out, help="where to write the result")
        sub.add_argument(
            "--seed", type=_at_least(0), default=0, metavar="S", help="of all random choices (default 0)"
        )
        return sub

    _add_overwrite(command("scans:demo", "simulate a scan, plan it and segment it"))

    plan = command("scans:plan", "find the eight valve landmarks and measure from them")
    _add_scan_arguments(plan)
    plan.add_argument(
        "--near",
        type=float,
        nargs=3,
        metavar=("X", "Y", "Z"),
        help="start from this point in the valve, in LPS mm",
    )
    _add_scan_arguments(command("scans:lv", "segment the left ventricle, in every phase that the scan has"))

    simulate = command("studies:simulate", "write simulated scans with their true labels", "DATASET")
    simulate.add_argument("--cases", type=_at_least(1), required=True, metavar="N")
    simulate.add_argument(
        "--cohort",
        choices=[name for name in COHORTS if name != "beating"],
        default="gated",
        help="default gated",
    )

    train = command("studies:train", "train a model on labelled and simulated scans", "FILE")
    _add_study_arguments(train)
    train.add_argument(
        "--description", default="", metavar="TEXT", help="of the labelled scans, for the model's card"
    )
    train.add_argument(
        "--folds", type=_at_least(2), metavar="K", help="also cross-validate, for the model's card"
    )
    train.add_argument(
        "--report", type=Path, metavar="DIR", help="where to write the card's evaluation in full"
    )

    evaluate = command("studies:evaluate", "measure errors on labelled or simulated scans")
    _add_study_arguments(evaluate)
    evaluate.add_argument(
        "--cohort",
        choices=COHORTS,
        action="append",
        default=[],
        dest="cohorts",
        help="also test on this simulated cohort",
    )
    evaluate.add_argument(
        "--cases", type=_at_least(1), default=50, metavar="N", help="in each cohort (default 50)"
    )
    source = evaluate.add_mutually_exclusive_group()
    source.add_argument("--model", type=Path, metavar="FILE", help="instead of the bundled model")
    source.add_argument(
        "--folds", type=_at_least(2), metavar="K", help="cross-validate by patient, training K models"
    )
    source.add_argument(
        "--experiments", action="store_true", help="repeat the experiments of the method's paper"
    )
    return parser


def _add_scan_arguments(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("scan", type=Path, metavar="CT", help="NIfTI, NRRD or MetaImage file, or DICOM folder")
    sub.add_argument("--model", type=Path, metavar="FILE", help="instead of the bundled model")
    sub.add_argument("--series", type=int, metavar="N", help="the DICOM series, where there are several")
    sub.add_argument(
        "--phase", type=_at_least(1), metavar="N", help="one phase of a multi-phase scan, from 1"
    )
    _add_overwrite(sub)


def _add_overwrite(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--overwrite", action="store_true", help="replace files in DIR even if they were edited")


def _add_study_arguments(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("kind", choices=["valve", "lv"])
    sub.add_argument(
        "datasets", type=Path, nargs="*", metavar="DATASET", help="a folder with a folder per patient"
    )
    sub.add_argument(
        "--simulated", type=_at_least(10), metavar="N", help="how many simulated scans to train on"
    )


def _at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return whole_number
