import logging
from types import SimpleNamespace

import pytest
import slicer

from colonialwalk.ventricle import mesh
from colonialwalk.ventricle.measurements import CONVENTION, CUT_OFF
from colonialwalk.ventricle.model import load_ventricle_model
from ColonialWalkTAVILib.widgets.parts import NO_VALUE
from slicer_host.probes import open_scene, save_scene, scene_state
from slicer_host.pythonqt import native

NO_FIGURES = [NO_VALUE] * 2


def figures(panel):
    """Those in sight: the phase's, then the beat's."""
    lists = (panel.measurements.phase, panel.measurements.beat)
    return [label.text for own in lists for label in own.values.values() if label.visible]


def phase_figures(measurements):
    return [f"{measurements.cavity_ml:.1f} ml", f"{measurements.mass_g:.1f} g"]


def bullseye(panel):
    return native(panel.bullseye.picture).pixmap().toImage() if panel.bullseye.picture.visible else None


def enabled_buttons(panel):
    buttons = (panel.find_button, panel.edit_button, panel.align_button, panel.restore_button)
    return [button.text for button in buttons if button.enabled]


def test_an_empty_scene_offers_nothing_but_the_bundled_model(panel):
    assert (figures(panel), bullseye(panel), enabled_buttons(panel)) == (NO_FIGURES, None, [])
    assert panel.model_picker.summary.text == load_ventricle_model().card.summary()


def test_a_single_phase_shows_its_figures_the_convention_and_no_beat(panel, a_result, a_beat):
    assert figures(panel) == phase_figures(a_beat.ventricles[0].measurements)
    assert (panel.measurements.convention.visible, panel.measurements.convention.text) == (True, CONVENTION)
    assert bullseye(panel).width() == 380
    assert len(enabled_buttons(panel)) == 4


def test_a_sequence_shows_the_beat_and_the_browsers_phase(panel, a_sequence_result, a_sequence, a_whole_beat):
    first_picture, beat = bullseye(panel), a_whole_beat.measurements
    a_sequence.browser.SetSelectedItemNumber(2)
    assert figures(panel) == [
        *phase_figures(a_whole_beat.ventricles[2].measurements),
        *(
            f"{volume_ml:.1f} ml"
            for volume_ml in (beat.end_diastolic_ml, beat.end_systolic_ml, beat.stroke_ml)
        ),
        f"{beat.ejection_percent:.1f} %",
    ]
    assert panel.measurements.phase.heading.text == "Phase 3 (35 %): automatic"
    assert bullseye(panel) != first_picture


def test_edits_show_at_once_or_on_coming_back(widget, panel, a_result, editor_of, true_mesh):
    editor, before = editor_of(a_result), (figures(panel), bullseye(panel))
    editor.paint("LV myocardium", true_mesh[mesh.WALL_POINTS + 40], 8)
    assert figures(panel) == phase_figures(a_result.measurements) != before[0]
    assert (bullseye(panel) != before[1], panel.measurements.phase.heading.text) == (True, "Segments: edited")
    widget.exit()
    editor.undo()
    assert (figures(panel), bullseye(panel)) == (NO_FIGURES, None)
    widget.enter()
    assert (figures(panel), bullseye(panel)) == before


def test_the_panel_says_where_edits_were_kept(panel, logic, a_result, a_beat):
    a_result.segmentation.RemoveSegment("LV cavity")
    assert not panel.kept.widget.visible
    logic.show_beat(a_result.volume, a_beat)
    assert 'kept in "CT left ventricle"' in panel.kept.widget.text


def test_a_cut_off_ventricle_shows_why_it_has_no_figure(panel, logic, a_volume, beat_in, true_mesh):
    logic.show_beat(a_volume, beat_in(a_volume, true_mesh, cut_off=True))
    assert (figures(panel), bullseye(panel), panel.measurements.warnings.widget.text) == (
        NO_FIGURES,
        None,
        CUT_OFF,
    )


def test_the_edit_button_hands_both_nodes_to_segment_editor_without_surfaces(
    widget, panel, a_result, monkeypatch
):
    calls = []
    editor = SimpleNamespace(setSegmentationNode=calls.append, setSourceVolumeNode=calls.append)
    monkeypatch.setattr(slicer.util, "selectModule", calls.append)
    monkeypatch.setattr(slicer.util, "getModuleWidget", {"SegmentEditor": SimpleNamespace(editor=editor)}.get)
    panel.edit_button.click()
    assert calls == ["SegmentEditor", a_result.segmentation, a_result.volume]
    has_surfaces = []
    for switch_module in (widget.exit, widget.enter):
        switch_module()
        has_surfaces.append(a_result.segmentation.GetSegmentation().ContainsRepresentation("Closed surface"))
    assert (has_surfaces, a_result.holds_edits) == ([False, True], False)


@pytest.mark.parametrize("change", ["choice", "voxels", "segmentation", "volume", "parameters"])
def test_no_figure_outlives_its_scan(scene, panel, a_result, add_noise_volume, change):
    other = add_noise_volume("Other")
    if change == "choice":
        panel.volume_selector.widget.setCurrentNode(other)
    elif change == "voxels":
        slicer.util.updateVolumeFromArray(a_result.volume, slicer.util.arrayFromVolume(other))
    else:
        scene.RemoveNode(getattr(a_result, change))
    assert (figures(panel), bullseye(panel), panel.edit_button.enabled) == (NO_FIGURES, None, False)


def test_closing_clears_the_panel_and_reopening_fills_it(desktop, panel, a_sequence_result, tmp_path, faults):
    expected, bundle = figures(panel), save_scene(tmp_path)
    desktop.close_scene()
    assert (figures(panel), enabled_buttons(panel)) == (NO_FIGURES, [])
    open_scene(bundle, faults)
    assert (figures(panel), len(expected)) == (expected, 6)


def test_a_refusal_shows_in_the_panel_alone(add_noise_volume, panel, caplog):
    add_noise_volume("No heart")
    before = scene_state()
    with caplog.at_level(logging.INFO):
        panel.find_button.click()
    assert panel.notice.widget.visible
    assert (figures(panel), scene_state(), caplog.text) == (NO_FIGURES, before, "")
