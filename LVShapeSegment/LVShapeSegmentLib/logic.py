"""What the module does, without its panel."""

import os

from slicer.i18n import tr as _

from colonialwalk.ct.contrast import display_window_hu
from colonialwalk.errors import NoResultError
from colonialwalk.ventricle.model import load_ventricle_model
from colonialwalk.ventricle.segmentation import Beat
from ColonialWalkTAVILib import runtime
from ColonialWalkTAVILib.scan_logic import ScanLogic
from ColonialWalkTAVILib.scene import views, volumes
from ColonialWalkTAVILib.scene.nodes import Node
from ColonialWalkTAVILib.scene.sequences import Scan, shown_node
from LVShapeSegmentLib import tasks
from LVShapeSegmentLib.poses import camera_pose, ventricle_poses
from LVShapeSegmentLib.result import VentricleResult, results_of

MODULE_NAME = "LVShapeSegment"


class VentricleLogic(ScanLogic):
    def __init__(self) -> None:
        super().__init__(MODULE_NAME, VentricleResult)

    def choose(self, volume: Node | None) -> None:
        super().choose(shown_node(volume))

    @property
    def results(self) -> list[VentricleResult]:
        """Of the chosen scan, oldest first. All but the last hold edits that a later run left alone."""
        return [result for result in results_of(self.volume) if result.segmentation]

    @property
    def result(self) -> VentricleResult | None:
        """The chosen scan's newest result whose segmentation still exists."""
        return next(reversed(self.results), None)

    def run(self, scan: Node, model_path: str | os.PathLike[str] | None = None) -> VentricleResult:
        """Segment a volume, or every phase of a sequence, with the bundled model or the given one.

        `scan` is a volume, a sequence, or a sequence's proxy volume. Raises one of `errors.EXPECTED_ERRORS`
        with the scene unchanged.
        """
        volume, model_file = shown_node(scan), None if model_path is None else os.fspath(model_path)
        # Bad input is refused before the user is asked to install anything.
        volumes.ct_from_volume(volume)
        load_ventricle_model(model_file)
        return self.show_beat(volume, _search(volume, model_file))

    def show_beat(self, volume: Node, beat: Beat) -> VentricleResult:
        """Choose the scan and make the beat its result. Needs no numba.

        An earlier result is replaced, unless the user has edited it: then it is kept, and hidden.
        """
        with self.watcher.one_change():
            last = next(reversed(results_of(volume)), None)
            result = last if last and not last.holds_edits else VentricleResult.add()
            result.write(Scan.of(volume), beat)
            result.update()  # a chart must have its numbers before it is shown
            self.choose(volume)
            self.align_views()
            _set_window(result)
        return result

    def align_views(self) -> None:
        """Turn the views to the phase on show. A window that the user has adjusted since is kept."""
        result = self.result
        if result is None or (mesh_lps_mm := result.mesh_lps_mm) is None:
            raise NoResultError(_("The chosen scan has no segmentation. Segment it first."))
        poses = ventricle_poses(mesh_lps_mm)
        was_aligned = views.aligned_volume() is result.volume
        result.show_alone()
        result.show_surfaces()
        views.align(result.volume, poses)
        views.aim_camera(camera_pose(poses["Red"]))
        views.hide_charts([other.chart for other in VentricleResult.in_scene() if other != result])
        if chart := result.chart:
            views.show_chart(chart)
        if not was_aligned:
            _set_window(result)


def _search(volume: Node, model_file: str | None) -> Beat:
    """Both steps may process events, so the scan is read between them and checked afterwards."""
    with volumes.unchanged(lambda: Scan.of(volume).fingerprints):
        runtime.prepare(tasks.compile_search)
        phases = Scan.of(volume).phases()
        return runtime.run(_("Segmenting the ventricle..."), tasks.find_beat, phases, model_file)


def _set_window(result: VentricleResult) -> None:
    views.set_window(result.volume, *display_window_hu(result.cavity_hu))
