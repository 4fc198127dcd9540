"""The ventricle model and its file."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from colonialwalk.learning.model_file import BUNDLED_FOLDER, ModelCard, Parts, read_model, write_model
from colonialwalk.learning.models import Cascade, DirectionTrees
from colonialwalk.learning.settings import GLOBAL_WALK, WalkSettings, check_range
from colonialwalk.ventricle.mesh import POINTS

KIND = "lv"
BUNDLED = BUNDLED_FOLDER / "lv.npz"


@dataclass(frozen=True)
class VentricleSettings:
    """The paper's method is one pass from one start, the mean shape, and no snapping."""

    global_walk: WalkSettings = GLOBAL_WALK
    starts: int = 8
    passes: int = 2  # each begins about the result of the one before
    snaps: int = 3

    def __post_init__(self) -> None:
        check_range("starts", self.starts, 1, 1000)
        check_range("passes", self.passes, 1, 10)
        check_range("snaps", self.snaps, 0, 10)


@dataclass(frozen=True, eq=False)
class VentricleModel:
    global_trees: DirectionTrees  # all lead to the cavity's centre
    cascade: Cascade
    endocardial_edge: Cascade  # these two move one point across the wall, onto its edge
    epicardial_edge: Cascade
    settings: VentricleSettings
    card: ModelCard

    def __post_init__(self) -> None:
        points = [len(c.mean_shape_mm) for c in (self.cascade, self.endocardial_edge, self.epicardial_edge)]
        if points != [POINTS, 1, 1]:
            raise ValueError(f"it is not made for a mesh of {POINTS} points")

    def save(self, path: str | os.PathLike[str]) -> None:
        parts = {name: getattr(self, name) for name in ("global_trees", *_CASCADES)}
        write_model(Path(path), KIND, self.card, asdict(self.settings), parts)


_CASCADES = ("cascade", "endocardial_edge", "epicardial_edge")


def load_ventricle_model(path: str | os.PathLike[str] | None = None) -> VentricleModel:
    """The model in a file, or the bundled one."""
    return read_model(BUNDLED if path is None else Path(path), KIND, _build)


def _build(card: ModelCard, settings: dict[str, Any], parts: Parts) -> VentricleModel:
    cascade, endocardial_edge, epicardial_edge = (Cascade(**parts[name]) for name in _CASCADES)
    search = VentricleSettings(WalkSettings(**settings.pop("global_walk")), **settings)
    return VentricleModel(
        DirectionTrees(**parts["global_trees"]), cascade, endocardial_edge, epicardial_edge, search, card
    )
