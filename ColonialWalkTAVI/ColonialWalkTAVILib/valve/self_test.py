"""The whole job on a simulated scan, whose landmarks are known. It needs numba, but no data or network."""

import numpy as np
import slicer
from slicer.i18n import tr as _

from colonialwalk.arrays import Affine, Array, Points
from colonialwalk.valve.landmarks import HINGES, NAMES
from colonialwalk.valve.measurements import MEASUREMENT_TITLES, measure
from ColonialWalkTAVILib import runtime
from ColonialWalkTAVILib.scene import tables, views, volumes
from ColonialWalkTAVILib.scene.coordinates import to_ras
from ColonialWalkTAVILib.valve import tasks
from ColonialWalkTAVILib.valve.logic import ValveLogic
from ColonialWalkTAVILib.valve.result import ValveResult

MEAN_ERROR_LIMIT_MM = 1.5
POINT_ERROR_LIMIT_MM = 4.0


def check_simulated_scan(logic: ValveLogic) -> Array:
    """Returns each landmark's error in millimetres, and leaves the result on show."""
    runtime.prepare()
    ct, truth_lps_mm = runtime.run(_("Simulating a scan..."), tasks.simulate, 0)
    volume = volumes.add_volume(ct, "Simulated CT")
    views_before = _slice_to_ras()
    result = logic.run(volume)

    errors_mm = np.linalg.norm(result.landmarks_lps_mm - truth_lps_mm, axis=1)
    assert errors_mm.mean() <= MEAN_ERROR_LIMIT_MM, f"The mean error is {errors_mm.mean():.2f} mm"
    assert errors_mm.max() <= POINT_ERROR_LIMIT_MM, f"The largest error is {errors_mm.max():.2f} mm"
    assert not result.plan.unseen, f"Not seen: {result.plan.unseen}"
    np.testing.assert_allclose(
        _table_mm(result), _figures_mm(truth_lps_mm), rtol=0, atol=POINT_ERROR_LIMIT_MM
    )
    _check_views(result.landmarks_lps_mm)
    _check_drag(result)

    logic.restore_views()
    for name, matrix in _slice_to_ras().items():
        np.testing.assert_allclose(matrix, views_before[name], atol=1e-6)
    logic.align_views()
    return errors_mm


def _check_views(landmarks_lps_mm: Points) -> None:
    position_ras_mm = dict(zip(NAMES, to_ras(landmarks_lps_mm), strict=True))
    held = {"Red": NAMES[HINGES], "Green": ("ostium_l",), "Yellow": ("ostium_r",)}
    matrices = _slice_to_ras()
    assert matrices.keys() == held.keys(), "The self-test needs Slicer's main window"
    for view, matrix in matrices.items():
        normal, centre_ras_mm = matrix[:3, 2], matrix[:3, 3]
        for name in held[view]:
            assert abs((position_ras_mm[name] - centre_ras_mm) @ normal) < 0.01, (
                f"{name} is off the {view} slice"
            )


def _check_drag(result: ValveResult) -> None:
    """The table follows a hinge that is moved away, and back."""
    markups, found_lps_mm = result.markups, result.landmarks_lps_mm
    assert markups is not None
    for shift_mm in (3.0, 0.0):
        dragged_lps_mm = found_lps_mm.copy()
        dragged_lps_mm[0] += shift_mm
        markups.SetNthControlPointPositionWorld(0, *to_ras(dragged_lps_mm[0]))
        np.testing.assert_allclose(_table_mm(result), _figures_mm(dragged_lps_mm), rtol=0, atol=0.051)


def _figures_mm(landmarks_lps_mm: Points) -> Array:
    return np.array(list(measure(landmarks_lps_mm).figures_mm().values()), float)


def _table_mm(result: ValveResult) -> list[float]:
    values = {item: value for item, value, _remark in tables.read_rows(result.table)}
    return [float(values[title]) for title in MEASUREMENT_TITLES.values()]


def _slice_to_ras() -> dict[str, Affine]:
    return {
        name: slicer.util.arrayFromVTKMatrix(v.GetSliceToRAS()) for name, v in views.slice_nodes().items()
    }
