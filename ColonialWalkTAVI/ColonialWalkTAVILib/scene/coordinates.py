"""The scene is RAS and the engine is LPS. One matrix converts either way."""

import numpy as np

from colonialwalk.arrays import Points

RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])


def to_lps(points_ras: Points) -> Points:
    return points_ras * RAS_TO_LPS.diagonal()[:3]


to_ras = to_lps
