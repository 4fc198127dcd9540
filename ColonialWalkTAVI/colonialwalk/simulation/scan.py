"""Simulated scans with known landmarks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from colonialwalk.arrays import Points, Vector
from colonialwalk.ct.geometry import affine
from colonialwalk.ct.volume import CT
from colonialwalk.simulation.body import Patient, random_patient
from colonialwalk.simulation.scanner import Protocol, acquire, random_protocol
from colonialwalk.simulation.tissues import random_tissues


@dataclass(frozen=True, eq=False)
class SimulatedScan:
    ct: CT
    landmarks_lps_mm: Points


def simulate_scan(seed: int | Sequence[int], *, gated: bool = True, thin: bool = True) -> SimulatedScan:
    """A gated scan of the heart, or an ungated one of the chest, in slices of up to 1 mm or up to 3 mm."""
    rng = np.random.default_rng(seed)
    patient, protocol = random_examination(rng, gated, thin)
    low_mm, high_mm = (heart_box_lps_mm if gated else chest_box_lps_mm)(rng, patient)
    ct, landmarks_lps_mm = acquire(rng, patient, protocol, low_mm, high_mm)
    # Off the origin, so that no method can find the valve without looking.
    table_mm = rng.uniform((-40, -200, -900), (40, 40, 300))
    return SimulatedScan(
        CT(ct.hu, affine(np.eye(3), table_mm) @ ct.index_to_lps), landmarks_lps_mm + table_mm
    )


def random_examination(rng: np.random.Generator, gated: bool, thin: bool) -> tuple[Patient, Protocol]:
    """Most gated scans show a calcified valve, as before TAVI; few ungated ones do."""
    stenosis = rng.uniform(0.2, 1.0) if rng.random() < (0.65 if gated else 0.15) else 0.0
    return random_patient(rng, random_tissues(rng, gated), stenosis), random_protocol(rng, gated, thin)


def heart_box_lps_mm(rng: np.random.Generator, patient: Patient) -> tuple[Vector, Vector]:
    centre, half_width = rng.normal((12, -2), 7), rng.uniform(75, 105)
    return np.r_[centre - half_width, -rng.uniform(65, 90)], np.r_[centre + half_width, rng.uniform(45, 75)]


def chest_box_lps_mm(rng: np.random.Generator, patient: Patient) -> tuple[Vector, Vector]:
    centre, half_width = rng.normal(patient.middle_lps_mm[:2], 8), rng.uniform(140, 190)
    return np.r_[centre - half_width, -rng.uniform(80, 160)], np.r_[centre + half_width, rng.uniform(90, 170)]
