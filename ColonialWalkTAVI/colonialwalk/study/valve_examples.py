"""Training examples for the valve, from labelled and from simulated scans."""

from dataclasses import dataclass, field, replace

import numpy as np

from colonialwalk.arrays import Points
from colonialwalk.ct.sampling import Field, resample
from colonialwalk.ct.volume import CT
from colonialwalk.simulation.scan import chest_box_lps_mm, random_examination
from colonialwalk.simulation.scanner import acquire
from colonialwalk.study.augmentation import calcified, cropped, reexposed, round_view, warped
from colonialwalk.valve.fields import heart_patch, lumen_field, root_lumen_hu, root_patch, whole_field

_PATCH_RADIUS_MM = 54.0

Example = tuple[Field, Points]  # with its landmarks, in LPS mm


@dataclass(frozen=True, eq=False)
class Examples:
    """For the global trees, the local trees and the cascade."""

    whole: list[Example] = field(default_factory=list)
    heart: list[Example] = field(default_factory=list)
    root: list[Example] = field(default_factory=list)

    def __add__(self, other: "Examples") -> "Examples":
        return Examples(self.whole + other.whole, self.heart + other.heart, self.root + other.root)


def valve_centre_lps_mm(landmarks_lps_mm: Points) -> Points:
    """The global walk's target: the mean of hinges and commissures."""
    return landmarks_lps_mm[..., :6, :].mean(axis=-2)


def simulated_examples(rng: np.random.Generator, with_whole: bool) -> Examples:
    """One simulated patient. The root is scanned finely and the body coarsely, which saves most of the time."""
    gated = rng.random() < 0.45
    patient, protocol = random_examination(rng, gated, thin=gated or rng.random() < 0.5)
    centre = valve_centre_lps_mm(patient.landmarks_lps_mm)
    scan = acquire(rng, patient, protocol, centre - _PATCH_RADIUS_MM, centre + _PATCH_RADIUS_MM)
    examples = _local(rng, scan.ct, scan.landmarks_lps_mm)
    if with_whole:
        low_mm, high_mm = chest_box_lps_mm(rng, patient, trunk=rng.random() < 0.3)
        coarse = replace(
            protocol,
            pixel_mm=3.0,
            slice_mm=3.0,
            blur_mm=0,
            noise_hu=rng.uniform(5, 25),
            step_mm=0,
            ghost_mm=0,
        )
        scan = acquire(rng, patient, coarse, low_mm, high_mm)
        examples += _whole(rng, scan.ct, scan.landmarks_lps_mm)
    return examples


def labelled_examples(rng: np.random.Generator, ct: CT, landmarks_lps_mm: Points, variants: int) -> Examples:
    near = resample(ct, 0.9, 0.9, valve_centre_lps_mm(landmarks_lps_mm), _PATCH_RADIUS_MM)
    coarse = resample(ct, 3.0, 0.0)
    examples = Examples()
    for variant in range(variants):
        bent, landmarks = warped(rng, near, landmarks_lps_mm, rng.uniform(0.5, 2.0), 70.0)
        bent = calcified(rng, bent, landmarks) if variant % 4 == 1 else bent
        examples += _local(rng, reexposed(rng, bent), landmarks)
        if variant % 3 == 0:
            bent, landmarks = warped(rng, coarse, landmarks_lps_mm, rng.uniform(2.0, 7.0), 240.0)
            examples += _whole(rng, reexposed(rng, bent), landmarks)
    return examples


def _local(rng: np.random.Generator, ct: CT, landmarks_lps_mm: Points) -> Examples:
    """Centre and contrast level are off by about as much as the search's own estimates are."""
    centre = valve_centre_lps_mm(landmarks_lps_mm)
    heart, root = heart_patch(ct, rng.normal(centre, 4.0)), root_patch(ct, rng.normal(centre, 2.0))
    lumen_hu = root_lumen_hu(heart, landmarks_lps_mm)
    return Examples(
        heart=[(lumen_field(heart, lumen_hu * rng.lognormal(-0.03, 0.12)), landmarks_lps_mm)],
        root=[(lumen_field(root, lumen_hu * rng.lognormal(0, 0.05)), landmarks_lps_mm)],
    )


def _whole(rng: np.random.Generator, ct: CT, landmarks_lps_mm: Points) -> Examples:
    """Users' fields of view run from the heart alone to the whole trunk."""
    if rng.random() < 0.5:
        centre = valve_centre_lps_mm(landmarks_lps_mm)
        ct = cropped(
            ct,
            centre - rng.uniform((50, 55, 40), (120, 120, 130)),
            centre + rng.uniform((65, 50, 28), (140, 130, 110)),
        )
    return Examples(whole=[(whole_field(round_view(rng, ct)), landmarks_lps_mm)])
