"""Names for arrays, so that a signature says what one means."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Vector = NDArray[np.floating[Any]]  # (3,)
Points = NDArray[np.floating[Any]]  # (..., 3); a row of NaN is a point that is not known
Matrix = NDArray[np.floating[Any]]  # (..., 3, 3), acting on column vectors
Affine = NDArray[np.floating[Any]]  # (4, 4), acting on column vectors
