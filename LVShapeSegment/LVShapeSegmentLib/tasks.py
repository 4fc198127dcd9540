"""The work that needs numba. It may run in a child process, so this file imports neither slicer nor qt."""

from collections.abc import Iterator, Sequence

from colonialwalk.arrays import Points
from colonialwalk.ct.phases import Phase
from colonialwalk.ventricle.model import load_ventricle_model
from colonialwalk.ventricle.segmentation import Beat, segment_beat
from ColonialWalkTAVILib.jobs.steps import run_steps


def compile_search() -> Iterator[float]:
    from colonialwalk.ventricle.search import compile_steps

    yield from run_steps(compile_steps())


def find_beat(phases: Sequence[Phase], model_path: str | None) -> Beat:
    return segment_beat(phases, load_ventricle_model(model_path))


def simulate(seed: int, percent: float) -> tuple[Phase, Points]:
    """One phase of a patient's beat, and its true mesh in LPS millimetres."""
    from colonialwalk.simulation.scan import simulate_scan

    scan = simulate_scan(seed, phase=percent / 100)
    return Phase(scan.ct, percent), scan.mesh_lps_mm
