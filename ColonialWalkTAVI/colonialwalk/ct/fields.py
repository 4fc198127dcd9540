"""How a scan is shown to the trees, in training and in the search alike.

These figures are part of the model format: a stored model is only right with the ones it was trained on.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from colonialwalk.arrays import Array
from colonialwalk.ct.sampling import Field, resample, window
from colonialwalk.ct.volume import CT
from colonialwalk.errors import NoResultError

_HEADROOM = 1.3
_DIMMEST_LUMEN_HU = 100.0
_FAT_HU = -30.0


def whole_field(ct: CT) -> Field:
    """Clipped low, so that it hardly matters which chambers the contrast has reached."""
    return window(resample(ct, spacing_mm=4.0, blur_mm=0.0), -400.0, 200.0)


def lumen_field(patch: CT, lumen_hu: float) -> Field:
    """From fat to just above the blood, so that one model serves every contrast level."""
    return window(patch, -100.0, _HEADROOM * max(lumen_hu, _DIMMEST_LUMEN_HU))


def lumen_shares(field: Field, values: Array) -> Array:
    """Values of a lumen field on the scale where water is 0 and blood is 1."""
    return field.to_hu(values) * (_HEADROOM / field.window_hu[1])


def require_hounsfield_units(whole: Field) -> None:
    """Any CT of a chest has fat or air in it; MR, and CT stored without its rescale, have nothing below 0."""
    if whole.to_hu(whole.values.min()) > _FAT_HU:
        raise NoResultError(
            "The image has no fat or air in it, so it is not a CT of the chest in Hounsfield units. "
            "It may be MR, or rescaled: export the original CT."
        )


def resampling_steps() -> list[Callable[[], object]]:
    """Calls that compile the resampling for the types of voxel that scans come in."""
    blanks = [
        CT(np.zeros((16, 16, 16), dtype), np.eye(4)) for dtype in (np.int16, np.int32, np.float32, np.float64)
    ]
    return [partial(whole_field, blank) for blank in blanks]
