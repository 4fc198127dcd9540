"""The valve model and its file."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from colonialwalk.learning.model_file import BUNDLED_FOLDER, ModelCard, Parts, read_model, write_model
from colonialwalk.learning.models import Cascade, DirectionTrees
from colonialwalk.learning.settings import WalkSettings, check_range
from colonialwalk.valve.landmarks import NAMES

KIND = "valve"
BUNDLED = BUNDLED_FOLDER / "valve.npz"


@dataclass(frozen=True)
class ValveSettings:
    global_walk: WalkSettings = WalkSettings(step_mm=7.0, steps=44, approach_steps=32)
    local_walk: WalkSettings = WalkSettings(step_mm=2.0, steps=24, approach_steps=14)
    starts: int = 32  # of the cascade; with none, the local walks give the result, as in the paper

    def __post_init__(self) -> None:
        check_range("starts", self.starts, 0, 1000)


@dataclass(frozen=True, eq=False)
class ValveModel:
    global_trees: DirectionTrees  # all lead to the valve's centre
    local_trees: DirectionTrees  # one for each landmark
    cascade: Cascade
    settings: ValveSettings
    card: ModelCard

    def __post_init__(self) -> None:
        if not len(self.local_trees.splits) == len(self.cascade.mean_shape_mm) == len(NAMES):
            raise ValueError(f"it is not made for {len(NAMES)} landmarks")

    def save(self, path: str | os.PathLike[str]) -> None:
        parts = {"global": self.global_trees, "local": self.local_trees, "cascade": self.cascade}
        write_model(Path(path), KIND, self.card, asdict(self.settings), parts)


def load_valve_model(path: str | os.PathLike[str] | None = None) -> ValveModel:
    """The model in a file, or the bundled one."""
    return read_model(BUNDLED if path is None else Path(path), KIND, _build)


def _build(card: ModelCard, settings: dict[str, Any], parts: Parts) -> ValveModel:
    walks = {name: WalkSettings(**settings[name]) for name in ("global_walk", "local_walk")}
    return ValveModel(
        DirectionTrees(**parts["global"]),
        DirectionTrees(**parts["local"]),
        Cascade(**parts["cascade"]),
        ValveSettings(**settings | walks),
        card,
    )
