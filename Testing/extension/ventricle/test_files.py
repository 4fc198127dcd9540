"""What `colonialwalk lv` writes, opened by Slicer's own readers."""

import numpy as np
import pytest
import slicer

from colonialwalk.report.ventricle_files import write_beat
from colonialwalk.ventricle.label_map import SEGMENTS
from colonialwalk.ventricle.mesh import surfaces
from ColonialWalkTAVILib.scene.coordinates import to_ras
from ColonialWalkTAVILib.scene.volumes import ct_from_volume
from slicer_host.probes import closed_volume_ml


@pytest.fixture
def folder(a_volume, a_beat, tmp_path):
    write_beat(a_beat, [ct_from_volume(a_volume)], tmp_path / "lv")
    return tmp_path / "lv"


def test_the_segmentation_opens_like_the_modules_own(desktop, folder, a_result):
    opened = desktop.logics["Segmentations"].LoadSegmentationFromFile(str(folder / "lv.seg.nrrd"))
    assert opened.GetSegmentation().GetSegmentIDs() == tuple(kind.name for kind in SEGMENTS)
    for kind in SEGMENTS:
        segment = opened.GetSegmentation().GetSegment(kind.name)
        assert (segment.GetName(), segment.GetTerminology()) == (kind.name, kind.terminology)
        np.testing.assert_allclose(segment.GetColor(), np.divide(kind.colour_rgb, 255), atol=1e-5)
        voxels = [
            slicer.util.arrayFromSegmentBinaryLabelmap(node, kind.name, a_result.volume)
            for node in (opened, a_result.segmentation)
        ]
        assert voxels[0].any()
        np.testing.assert_array_equal(*voxels)


@pytest.mark.parametrize(("wall", "name"), [(0, "endocardium.vtp"), (1, "epicardium.vtp")])
def test_a_surface_opens_closed_and_in_place(scene, folder, true_mesh, wall, name):
    model, storage = map(scene.AddNewNodeByClass, ["vtkMRMLModelNode", "vtkMRMLModelStorageNode"])
    storage.SetFileName(str(folder / name))
    storage.SetCoordinateSystem(storage.CoordinateSystemRAS)  # the file's own word has to win
    assert storage.ReadData(model)
    expected = surfaces(true_mesh)[wall]
    np.testing.assert_allclose(
        slicer.util.arrayFromModelPoints(model), to_ras(expected.vertices_lps_mm), atol=0.06
    )
    assert closed_volume_ml(model.GetPolyData()) == pytest.approx(expected.volume_ml, rel=0.005)
