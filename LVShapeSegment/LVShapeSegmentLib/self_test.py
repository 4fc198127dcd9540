"""The whole job on a simulated heartbeat, whose walls are known. It needs numba, but no data or network."""

import numpy as np
import slicer
import vtk
from slicer.i18n import tr as _

from colonialwalk.arrays import Points
from colonialwalk.ct.geometry import unit
from colonialwalk.ventricle.label_map import SEGMENTS
from colonialwalk.ventricle.measurements import MYOCARDIUM_G_PER_ML
from colonialwalk.ventricle.mesh import long_axis_lps_mm, surfaces, walls_lps_mm
from ColonialWalkTAVILib import runtime
from ColonialWalkTAVILib.scene import views
from ColonialWalkTAVILib.scene.coordinates import to_ras
from ColonialWalkTAVILib.scene.nodes import Node
from ColonialWalkTAVILib.scene.sequences import Scan, add_sequence
from LVShapeSegmentLib import tasks
from LVShapeSegmentLib.logic import VentricleLogic
from LVShapeSegmentLib.result import VentricleResult

SEED, PERCENTS = 0, (0, 20, 35, 55, 80)
DISTANCE_LIMIT_MM = 1.5
VOLUME_LIMIT, MASS_LIMIT = 0.12, 0.15  # as shares of the truth
EJECTION_LIMIT_POINTS = 5.0
AXIS_LIMIT_DEGREES = 12.0


def check_simulated_beat(logic: VentricleLogic) -> float:
    """Returns the walls' mean error in millimetres, and leaves the result on show."""
    runtime.prepare()
    simulated = [
        runtime.run(_("Simulating a scan..."), tasks.simulate, SEED, percent) for percent in PERCENTS
    ]
    phases, meshes_lps_mm = map(list, zip(*simulated, strict=True))
    scan = Scan.of(add_sequence(phases, "Simulated beat"))
    assert scan.browser is not None
    result = logic.run(scan.volume)

    _check_views(meshes_lps_mm[0])
    errors_mm = []
    for number, truth_lps_mm in enumerate(meshes_lps_mm):
        scan.browser.SetSelectedItemNumber(number)
        errors_mm += _check_walls(result.segmentation, truth_lps_mm)
    _check_figures(result, meshes_lps_mm)
    _check_edit(result, scan.browser)
    logic.run(scan.volume)
    assert logic.results[0] == result != logic.result, "A second run replaced an edited segmentation"
    return float(np.mean(errors_mm))


def _check_views(truth_lps_mm: Points) -> None:
    slices = views.slice_nodes()
    assert "Red" in slices, "The self-test needs Slicer's main window"
    base, apex = to_ras(np.array(long_axis_lps_mm(truth_lps_mm)))
    normal = slicer.util.arrayFromVTKMatrix(slices["Red"].GetSliceToRAS())[:3, 2]
    degrees = np.degrees(np.arccos(min(abs(normal @ unit(apex - base)), 1)))
    assert degrees <= AXIS_LIMIT_DEGREES, f"The short axis is {degrees:.0f} degrees off"


def _check_walls(segmentation: Node, truth_lps_mm: Points) -> list[float]:
    """From the true endocardium to the cavity's surface, and from the true epicardium to the muscle's."""
    errors_mm = []
    for kind, wall_ras_mm in zip(SEGMENTS, to_ras(walls_lps_mm(truth_lps_mm)), strict=True):
        distance = vtk.vtkImplicitPolyDataDistance()
        distance.SetInput(segmentation.GetClosedSurfaceInternalRepresentation(kind.name))
        errors_mm.append(float(np.mean([abs(distance.EvaluateFunction(point)) for point in wall_ras_mm])))
        assert errors_mm[-1] <= DISTANCE_LIMIT_MM, f"The {kind.name} is {errors_mm[-1]:.2f} mm off"
    return errors_mm


def _check_figures(result: VentricleResult, truths_lps_mm: list[Points]) -> None:
    cavities_ml, wholes_ml = np.array([[own.volume_ml for own in surfaces(mesh)] for mesh in truths_lps_mm]).T
    found = np.array([(own.measurements.cavity_ml, own.measurements.mass_g) for own in result.phases], float)
    np.testing.assert_allclose(found[:, 0], cavities_ml, rtol=VOLUME_LIMIT)
    np.testing.assert_allclose(found[:, 1], MYOCARDIUM_G_PER_ML * (wholes_ml - cavities_ml), rtol=MASS_LIMIT)
    beat, truth_percent = result.beat, 100 * (1 - cavities_ml.min() / cavities_ml.max())
    assert beat is not None
    assert beat.ejection_percent is not None, beat.warnings
    error = abs(beat.ejection_percent - truth_percent)
    assert error <= EJECTION_LIMIT_POINTS, f"The ejection fraction is {error:.1f} points off"


def _check_edit(result: VentricleResult, browser: Node) -> None:
    """Deleting the last phase's muscle takes its mass, and only that, even after a turn round the beat."""
    assert result.segmentation is not None
    result.segmentation.RemoveSegment(SEGMENTS[1].name)
    browser.SelectFirstItem()
    browser.SelectLastItem()
    has_mass = [phase.measurements.mass_g is not None for phase in result.phases]
    assert has_mass == [True] * (len(PERCENTS) - 1) + [False], "The figures do not follow an edit"
