"""Simulated scans with known landmarks."""

from collections.abc import Sequence

import numpy as np

from colonialwalk.arrays import Vector
from colonialwalk.ct.geometry import affine
from colonialwalk.ct.volume import CT
from colonialwalk.simulation.body import Patient, random_patient
from colonialwalk.simulation.scanner import Protocol, SimulatedScan, acquire, random_protocol
from colonialwalk.simulation.tissues import random_tissues


def simulate_scan(
    seed: int | Sequence[int], *, gated: bool = True, thin: bool = True, phase: float | None = None
) -> SimulatedScan:
    """A gated scan of the heart, or an ungated one of the chest, in slices of up to 1 mm or up to 3 mm.

    One seed gives one patient on one grid, at whichever `phase` of the beat, from 0 to 1.
    """
    rng = np.random.default_rng(seed)
    patient, protocol = random_examination(rng, gated, thin, phase)
    # Off the origin, so that no method can find the heart without looking.
    table_mm = rng.uniform((-40, -200, -900), (40, 40, 300))
    scan = acquire(rng, patient, protocol, *(heart_box_lps_mm if gated else chest_box_lps_mm)(rng, patient))
    ct = CT(scan.ct.hu, affine(np.eye(3), table_mm) @ scan.ct.index_to_lps)
    return SimulatedScan(ct, scan.landmarks_lps_mm + table_mm, scan.mesh_lps_mm + table_mm)


def random_examination(
    rng: np.random.Generator, gated: bool, thin: bool, phase: float | None = None
) -> tuple[Patient, Protocol]:
    """Most gated scans show a calcified valve, as before TAVI; few ungated ones do."""
    stenosis = rng.uniform(0.2, 1.0) if rng.random() < (0.65 if gated else 0.15) else 0.0
    any_phase = rng.random()
    patient = random_patient(rng, random_tissues(rng, gated), stenosis, any_phase if phase is None else phase)
    return patient, random_protocol(rng, gated, thin)


def heart_box_lps_mm(rng: np.random.Generator, patient: Patient) -> tuple[Vector, Vector]:
    centre, half_width = rng.normal((18, -6), 5), rng.uniform(85, 110)
    return np.r_[centre - half_width, -rng.uniform(85, 105)], np.r_[centre + half_width, rng.uniform(45, 75)]


def chest_box_lps_mm(rng: np.random.Generator, patient: Patient) -> tuple[Vector, Vector]:
    centre, half_width = rng.normal(patient.middle_lps_mm[:2], 8), rng.uniform(140, 190)
    return np.r_[centre - half_width, -rng.uniform(80, 160)], np.r_[centre + half_width, rng.uniform(90, 170)]
