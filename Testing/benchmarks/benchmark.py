"""Time each feature through each interface, beside the papers' algorithms, and print Markdown tables.

The scans are simulated anew from a seed that nothing was trained or tuned on.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the figures in memory are for one core
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import numpy as np
import SimpleITK as sitk

from colonialwalk import CT, plan_valve, segment_ventricle
from colonialwalk.ct.fields import lumen_field, whole_field
from colonialwalk.learning.cascade import refine
from colonialwalk.learning.chance import points_in_field
from colonialwalk.learning.models import DirectionTrees
from colonialwalk.learning.settings import WalkSettings
from colonialwalk.learning.walk import walk
from colonialwalk.report.images import write_nrrd
from colonialwalk.simulation.scan import random_examination
from colonialwalk.simulation.scanner import acquire
from colonialwalk.study.examples import pooled
from colonialwalk.study.ventricle_examples import simulated_examples
from colonialwalk.study.ventricle_training import PAPER_CASCADE, VentricleRecipe
from colonialwalk.valve.fields import heart_patch
from colonialwalk.valve.model import load_valve_model
from plain_loops import plain_regression, plain_walk

# Voxels across, slices, and their size in mm.
SCANS = {"small": (256, 150, 0.75, 1.0), "usual": (512, 300, 0.7, 1.0), "large": (512, 1000, 0.7, 0.6)}
SEED = 2027
Run = Callable[[], object]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--no-slicer", action="store_true", help="leave out the Slicer modules, which need the test host"
    )
    with_slicer = not parser.parse_args().no_slicer
    scans = {name: simulated(*size) for name, size in SCANS.items()}
    show(
        "Beside the papers, one core, ms",
        ("Ours", "Plain loop", "Times faster"),
        beside_the_papers(scans["usual"]),
    )
    sizes = [" x ".join(map(str, ct.size)) for ct in scans.values()]
    show("Python, scan in memory, warm, one core", sizes, by_row([in_memory(ct) for ct in scans.values()]))
    with tempfile.TemporaryDirectory() as folder:
        files = [written(ct, Path(folder, f"{name}.nii.gz")) for name, ct in scans.items()]
        del scans
        show("The command, whole process, .nii.gz", sizes, by_row([commands(file) for file in files]))
        show("Start-up, s", ("Time",), start_up(files[0]))
        if with_slicer:
            show("Slicer modules in the test host, ms", sizes, by_row([slicer_ms(file) for file in files]))


def simulated(across: int, slices: int, pixel_mm: float, slice_mm: float) -> CT:
    rng = np.random.default_rng(SEED)
    patient, protocol = random_examination(rng, gated=True, thin=True)
    extent_mm = np.array([across * pixel_mm, across * pixel_mm, slices * slice_mm])
    low_mm = np.array([15, 0, 0]) - extent_mm * (0.5, 0.5, 0.65)
    return acquire(
        rng, patient, replace(protocol, pixel_mm=pixel_mm, slice_mm=slice_mm), low_mm, low_mm + extent_mm
    ).ct


def written(ct: CT, path: Path) -> Path:
    write_nrrd(plain := path.with_name("plain.nrrd"), ct.hu, ct.index_to_lps)
    sitk.WriteImage(sitk.ReadImage(str(plain)), str(path))
    return path


def medians_ms(*runs: Run, repeats: int = 21) -> list[float]:
    """The runs take turns, so that a busy machine slows them alike. The first round is not counted."""
    times_ms: list[list[float]] = [[] for _ in runs]
    for _ in range(1 + repeats):
        for run, own in zip(runs, times_ms, strict=True):
            start = time.perf_counter()
            run()
            own.append(1000 * (time.perf_counter() - start))
    return [statistics.median(own[1:]) for own in times_ms]


def beside_the_papers(ct: CT) -> dict[str, Sequence[float]]:
    """The paper's walk has nine trees and 200 walkers. It gives no number of steps; this takes 64."""
    model, plan, rng = load_valve_model(), plan_valve(ct), np.random.default_rng(SEED)
    centre = plan.landmarks_lps_mm.mean(axis=0)
    all_global = model.global_trees
    one_global = DirectionTrees(
        all_global.probes_mm[:1], all_global.splits[:1], all_global.leaves[:1], all_global.normalised
    )

    def prepare() -> list:
        return [whole_field(ct), lumen_field(heart_patch(ct, centre), plan.lumen_hu)]

    def nine_trees(method: Callable, fields: Sequence) -> None:
        method(
            rng, fields[0], one_global, points_in_field(rng, fields[0], (1, 200)), WalkSettings(7.0, 64, 0)
        )
        method(
            rng, fields[1], model.local_trees, rng.normal(centre, 7, (8, 200, 3)), WalkSettings(2.5, 64, 0)
        )

    fields = prepare()
    pairs: dict[str, tuple[Run, Run]] = {
        "The walk alone, same nine trees": (
            partial(nine_trees, walk, fields),
            partial(nine_trees, plain_walk, fields),
        ),
        "Whole valve search with preparation; the loop only walks": (
            partial(plan_valve, ct),
            lambda: nine_trees(plain_walk, prepare()),
        ),
        "Ventricle regression, the paper's settings": paper_regressions(rng),
    }
    times_ms = {name: medians_ms(*pair) for name, pair in pairs.items()}
    return {name: (ours, plain, plain / ours) for name, (ours, plain) in times_ms.items()}


def paper_regressions(rng: np.random.Generator) -> tuple[Run, Run]:
    """Speed does not depend on what the trees have learned, so a few scans train them."""
    *examples, (field, truth) = pooled(simulated_examples(rng, with_whole=False) for _ in range(13)).coarse
    cascade = VentricleRecipe(cascade=PAPER_CASCADE, cascade_samples=600).fit_cascade(rng, examples)
    start = cascade.mean_shape_mm + truth.mean(axis=0)
    return partial(refine, field, cascade, start[None]), plain_regression(
        field, cascade, start, PAPER_CASCADE.probes
    )


def in_memory(ct: CT) -> dict[str, float]:
    def label_map() -> object:
        return segment_ventricle(ct).labels.on_grid(ct)

    figures = {}
    for name, run in (
        ("Valve plan", lambda: plan_valve(ct).measurements),
        ("Ventricle label map", label_map),
    ):
        (figures[f"{name}, ms"],) = medians_ms(run, repeats=11)
        tracemalloc.start()
        run()
        figures[f"{name}, MB beyond the scan"] = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
    return figures


def python(*arguments: object, environment: Mapping[str, str] | None = None) -> bytes:
    return subprocess.check_output(
        [sys.executable, *map(str, arguments)], env=os.environ | dict(environment or {})
    )


def commands(file: Path) -> dict[str, float]:
    runs = {
        "Only reading it with SimpleITK, s": partial(
            python, "-c", "import sys, SimpleITK; SimpleITK.ReadImage(sys.argv[1])", file
        ),
        **{
            f"`{name}`, s": partial(python, "-m", "colonialwalk", name, file, "--out", file.parent / "out")
            for name in ("plan", "lv")
        },
    }
    return {name: ms / 1000 for name, ms in zip(runs, medians_ms(*runs.values(), repeats=3), strict=True)}


def start_up(file: Path) -> dict[str, Sequence[float]]:
    def first_plan() -> None:
        with tempfile.TemporaryDirectory() as empty:
            python("-m", "colonialwalk", "plan", file, "--out", empty, environment={"NUMBA_CACHE_DIR": empty})

    times_ms = medians_ms(partial(python, "-m", "colonialwalk", "--help")) + medians_ms(first_plan, repeats=1)
    return {
        name: (ms / 1000,)
        for name, ms in zip(("`--help`", "The first `plan`, which compiles"), times_ms, strict=True)
    }


def slicer_ms(file: Path) -> dict[str, float]:
    modules = json.loads(python(Path(__file__).with_name("slicer_timings.py"), file))
    return {
        f"{module}: {name.removesuffix('_ms').replace('_', ' ')}": ms
        for module, own in modules.items()
        for name, ms in own.items()
    }


def by_row(columns: Sequence[dict[str, float]]) -> dict[str, Sequence[float]]:
    return {name: [column[name] for column in columns] for name in columns[0]}


def show(title: str, columns: Sequence[str], rows: dict[str, Sequence[float]]) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |\n|{'---|' * (1 + len(columns))}")
    for name, values in rows.items():
        cells = " | ".join(f"{value:.0f}" if value >= 20 else f"{value:.2g}" for value in values)
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
