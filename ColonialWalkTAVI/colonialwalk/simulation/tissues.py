"""Attenuation of one patient's tissues after one injection."""

from dataclasses import dataclass

import numpy as np

METAL_HU = 3071.0  # where most scanners clip


@dataclass(frozen=True)
class Tissues:
    aorta_hu: float
    left_heart_hu: float
    right_heart_hu: float
    superior_cava_hu: float
    inferior_cava_hu: float
    mixing_hu: float  # spread where contrast and plain blood meet in the right atrium
    myocardium_hu: float
    wall_hu: float
    fat_hu: float
    muscle_hu: float
    organ_hu: float
    lung_hu: float


def random_tissues(rng: np.random.Generator, gated: bool) -> Tissues:
    """Gated scans are timed for the aorta; ungated ones for the lungs, or for no vessel at all."""
    aorta = float(np.exp(rng.uniform(*np.log((230, 850) if gated else (150, 420)))))
    right = rng.uniform(70, 1.1 * aorta) if gated else aorta * np.exp(rng.uniform(-0.35, 0.6))
    cava = right * rng.uniform(0.8, 1.3) if rng.random() < 0.5 else rng.uniform(400, 1400)
    return Tissues(
        aorta_hu=aorta,
        left_heart_hu=aorta * rng.normal(0.98, 0.05),
        right_heart_hu=right,
        superior_cava_hu=cava,
        inferior_cava_hu=rng.uniform(60, max(70, 0.8 * right)),
        mixing_hu=right * rng.uniform(0.02, 0.22),
        myocardium_hu=rng.uniform(50, 85) + aorta * rng.uniform(0.02, 0.11 if gated else 0.2),
        wall_hu=rng.uniform(35, 90),
        fat_hu=rng.uniform(-110, -55),
        muscle_hu=rng.uniform(35, 65),
        organ_hu=rng.uniform(55, 120),
        lung_hu=rng.uniform(-900, -720),
    )
