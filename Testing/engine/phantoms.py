"""Shapes and scans with known answers, and ways to spoil a scan."""

from dataclasses import replace

import numpy as np

from colonialwalk.ct.geometry import affine, rotation, transform
from colonialwalk.ct.volume import CT
from colonialwalk.simulation.scan import random_examination
from colonialwalk.simulation.scanner import Protocol, acquire
from colonialwalk.study.augmentation import cropped
from colonialwalk.ventricle import mesh
from colonialwalk.ventricle.label_map import label_map

USUAL_ANATOMY = {
    "phase": 0.75,
    "stenosis": 0.0,
    "turn_degrees": 0.0,
    "root_dilation": 0.0,
    "low_ostia": False,
    "occluded_artery": None,
    "bicuspid": False,
    "sternal_wires": False,
    "pacing_leads": False,
}
POSE = affine(rotation(np.array([0.9, -1.3, 0.4])), np.array([40.0, -120.0, 310.0]))

_CLEAN = Protocol(pixel_mm=1.0, slice_mm=1.0, blur_mm=1.0, noise_hu=10, streaks_hu=0, motion_mm=0, exposure=0)


def patient(seed, **traits):
    return random_examination(np.random.default_rng(seed), True, True, **USUAL_ANATOMY | traits)[0]


def scan_about_origin(subject, radius_mm, **protocol):
    """The origin is the centre of the aortic annulus."""
    reach_mm = np.full(3, float(radius_mm))
    return acquire(np.random.default_rng(0), subject, replace(_CLEAN, **protocol), -reach_mm, reach_mm)


def regular_root(radius_mm=12.0, commissure_degrees=(-60, 180, 60), commissure_heights_mm=(18, 18, 18)):
    """Landmarks about the z axis. The right ostium is 16 mm above the hinges and the left one 13 mm."""
    radians = np.radians([0, 240, 120, *commissure_degrees, -15, 120])
    radii_mm = radius_mm + np.array([0, 0, 0, 2, 2, 2, 5, 5])
    heights_mm = [0, 0, 0, *commissure_heights_mm, 16, 13]
    return np.c_[radii_mm * np.cos(radians), radii_mm * np.sin(radians), heights_mm]


def bowl(radius_mm=30.0, wall_mm=8.0):
    """A mesh of two hemispheres with the apex along z. `wall_mm` is one thickness, or one for each spoke."""
    down, around = np.meshgrid(
        np.arange(mesh.RINGS) * np.pi / 2 / mesh.RINGS,
        np.arange(mesh.SPOKES) * 2 * np.pi / mesh.SPOKES,
        indexing="ij",
    )
    rings = np.stack([np.cos(down) * np.cos(around), np.cos(down) * np.sin(around), np.sin(down)], axis=-1)
    sphere = np.vstack([rings.reshape(-1, 3), (0, 0, 1), (0, 0, 0)])
    walls_mm = np.r_[np.resize(wall_mm, mesh.APEX), np.median(wall_mm), 0]
    return np.vstack([radius_mm * sphere, (radius_mm + walls_mm[:, None]) * sphere])


def hemisphere_ml(radius_mm):
    return 2 / 3 * np.pi * radius_mm**3 / 1000


def blank_about(points_lps_mm):
    """An empty scan with unequal spacings and one axis reversed."""
    spacing_mm = np.array([0.8, -0.9, 1.1])
    low, high = points_lps_mm.min(axis=0) - 6, points_lps_mm.max(axis=0) + 6
    size = np.ceil((high - low) / np.abs(spacing_mm)).astype(int)
    return CT(
        np.zeros(size[::-1], np.int16), affine(np.diag(spacing_mm), np.where(spacing_mm > 0, low, high))
    )


def labels_of(mesh_lps_mm):
    return label_map(blank_about(mesh_lps_mm), mesh_lps_mm)


def loose_wall_points(mesh_lps_mm):
    """By label, as a reader would place them."""
    base, apex = mesh.long_axis_lps_mm(mesh_lps_mm)
    points = {"mitral_centre": base - 6 * mesh.towards_aortic_valve_lps(mesh_lps_mm), "apex": apex}
    for name, wall in zip(("endo", "epi"), mesh.walls_lps_mm(mesh_lps_mm), strict=True):
        points |= {f"{name}_{n}": point for n, point in enumerate(wall[150::31])}
    return points


def posed(points_mm):
    return transform(POSE, points_mm)


def distances_mm(first, second):
    return np.linalg.norm(first - second, axis=-1)


def with_voxels(ct, hu):
    return CT(hu, ct.index_to_lps)


def with_contrast(ct, level_hu, new_level_hu):
    """Fat and air stay as they are."""
    gain = (new_level_hu - 40) / (level_hu - 40)
    return with_voxels(ct, np.where(ct.hu > 40, 40 + (ct.hu - 40) * gain, ct.hu).astype(np.int16))


def below(ct, height_lps_mm):
    return cropped(ct, ct.corners_lps_mm.min(axis=0), np.r_[ct.corners_lps_mm.max(axis=0)[:2], height_lps_mm])


def above(ct, height_lps_mm):
    return cropped(ct, np.r_[ct.corners_lps_mm.min(axis=0)[:2], height_lps_mm], ct.corners_lps_mm.max(axis=0))


def _flipped(ct):
    mirror = affine(np.diag([-1, 1, -1]), (ct.size - 1) * [1, 0, 1])
    return CT(ct.hu[::-1, :, ::-1], ct.index_to_lps @ mirror)


RESTORED = {
    "flipped": _flipped,
    "transposed": lambda ct: CT(ct.hu.transpose(1, 2, 0), ct.index_to_lps[:, [2, 0, 1, 3]]),
    "float": lambda ct: with_voxels(ct, ct.hu.astype(np.float32)),
}


def _noise(ct):
    return with_voxels(ct, np.random.default_rng(0).normal(300, 400, ct.hu.shape).astype(np.int16))


# How to spoil a scan, and the cause that its refusal must give.
SPOILED = {
    "no contrast": (lambda ct: with_voxels(ct, np.minimum(ct.hu, 55)), "no contrast"),
    "MR": (lambda ct: with_voxels(ct, np.abs(ct.hu)), "not a CT"),
    "air": (lambda ct: with_voxels(ct, np.full_like(ct.hu, -1000)), "no contrast"),
    "noise": (_noise, "Found no (aortic valve|left ventricle)"),
}
