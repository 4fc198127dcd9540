"""One scan's result in the scene: a parameter node that ties the scan to its points and its table."""

import enum

import numpy as np
from slicer.i18n import tr as _

from colonialwalk.arrays import Points
from colonialwalk.valve.measurements import MEASUREMENT_CAVEAT, MEASUREMENT_TITLES, Measurements, measure
from colonialwalk.valve.plan import ValvePlan
from ColonialWalkTAVILib.scene import nodes, tables, volumes
from ColonialWalkTAVILib.scene.nodes import Node
from ColonialWalkTAVILib.scene.results import ScanResult
from ColonialWalkTAVILib.valve import fiducials

_MOVED_VOXELS = 0.01  # above the rounding of a saved scene, below any drag


class PointState(enum.Enum):
    AUTOMATIC = enum.auto()
    MOVED = enum.auto()
    MISSING = enum.auto()
    DUPLICATED = enum.auto()


class ValveResult(ScanResult):
    @property
    def markups(self) -> Node | None:
        return self.overlay

    @property
    def lumen_hu(self) -> float:
        return nodes.read_value(self.parameters, "LumenHU")

    @property
    def landmarks_lps_mm(self) -> Points:
        """World positions in the order of NAMES. A missing or duplicated point is a row of NaN."""
        return fiducials.read_landmarks_lps_mm(self.markups)

    @property
    def measurements(self) -> Measurements:
        return measure(self.landmarks_lps_mm)

    @property
    def warnings(self) -> tuple[str, ...]:
        """About the scan, then about the points as they are now."""
        return (*nodes.read_value(self.parameters, "ScanWarnings"), *self.measurements.warnings)

    @property
    def point_states(self) -> dict[str, PointState]:
        """Moved means moved within the scan, which also happens when only one of the two is transformed."""
        offsets = volumes.to_voxel_offsets(self.volume, self.landmarks_lps_mm)
        shifts = np.linalg.norm(offsets - nodes.read_value(self.parameters, "FoundVoxelOffsets"), axis=1)
        claims = fiducials.placed_positions_lps_mm(self.markups)
        return {name: _state(len(claims[name]), shift) for name, shift in zip(claims, shifts, strict=True)}

    def write(self, volume: Node, plan: ValvePlan) -> None:
        """Show a search's outcome, making whichever nodes are missing."""
        name = volume.GetName()
        markups = self.markups or fiducials.add_point_list(_("{scan} valve landmarks").format(scan=name))
        table = self.table or tables.add_table(_("{scan} valve measurements").format(scan=name))
        markups.SetAndObserveTransformNodeID(volume.GetTransformNodeID())  # to move with the scan
        fiducials.write_landmarks(markups, plan.landmarks_lps_mm)
        for role, node in {"Volume": volume, "Overlay": markups, "Table": table}.items():
            nodes.write_reference(self.parameters, role, node)
        for key, value in {
            "Fingerprint": volumes.fingerprint(volume),
            "FoundVoxelOffsets": volumes.to_voxel_offsets(volume, plan.landmarks_lps_mm).tolist(),
            "LumenHU": float(plan.lumen_hu),
            "ScanWarnings": plan.scan_faults,
        }.items():
            nodes.write_value(self.parameters, key, value)

    def update(self) -> None:
        if table := self.table:
            rows: tables.Rows = [
                (MEASUREMENT_TITLES[name], "" if figure_mm is None else f"{figure_mm:.1f}", "")
                for name, figure_mm in self.measurements.figures_mm().items()
            ]
            rows += [(_("Warning"), "", warning) for warning in self.warnings]
            rows += [(_("Note"), "", MEASUREMENT_CAVEAT)]
            tables.write_rows(table, (_("Item"), _("Value (mm)"), _("Remark")), rows)


def find_result(volume: Node | None) -> ValveResult | None:
    """The result for the voxels that the node holds now."""
    if fingerprint := volumes.fingerprint(volume):
        for result in ValveResult.in_scene():
            if result.volume is volume and nodes.read_value(result.parameters, "Fingerprint") == fingerprint:
                return result
    return None


def _state(claims: int, shift_voxels: float) -> PointState:
    if claims != 1:
        return PointState.DUPLICATED if claims else PointState.MISSING
    return PointState.MOVED if shift_voxels > _MOVED_VOXELS else PointState.AUTOMATIC
