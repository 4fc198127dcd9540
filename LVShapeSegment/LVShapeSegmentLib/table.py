"""The table of measurements: a row for each figure, and for a sequence a column for each phase."""

from slicer.i18n import tr as _

from colonialwalk.ventricle.measurements import CONVENTION
from ColonialWalkTAVILib.scene import tables
from ColonialWalkTAVILib.scene.nodes import Node
from LVShapeSegmentLib.figures import beat_figures, phase_figures, wall_figures
from LVShapeSegmentLib.phases import PhaseResult, beat_of, warnings_of


def write_table(table: Node, phases: list[PhaseResult]) -> None:
    beat = beat_of(phases)
    values = [_("Whole beat"), *(phase.title for phase in phases)] if beat else [_("Value")]
    before_phases = [""] * (len(values) - len(phases))

    def row(item: str, unit: str, cells: list[str], remark: str = "") -> tuple[str, ...]:
        return (item, unit, *cells, *[""] * (len(values) - len(cells)), remark)

    rows = [row(own.title, own.unit, [own.number]) for own in (beat_figures(beat) if beat else [])]
    columns = [phase_figures(phase.measurements) + wall_figures(phase.measurements) for phase in phases]
    for across in zip(*columns, strict=True):
        rows.append(row(across[0].title, across[0].unit, before_phases + [own.number for own in across]))
    rows.append(row(_("Segments"), "", before_phases + [phase.state for phase in phases]))
    warnings = warnings_of(phases) if phases else [_("The scan is gone, or holds other voxels now.")]
    rows += [row(_("Warning"), "", [], warning) for warning in warnings]
    rows.append(row(_("Note"), "", [], CONVENTION))
    tables.write_rows(table, (_("Item"), _("Unit"), *values, _("Remark")), rows)
