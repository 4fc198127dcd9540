"""The recipe for a valve model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from colonialwalk.arrays import Array, Matrix, Points
from colonialwalk.learning.cascade import frames_of, refine
from colonialwalk.learning.cascade_training import LONE_POINT, Lesson, score_lesson, train_cascade
from colonialwalk.learning.chance import points_in_field, random_frames
from colonialwalk.learning.model_file import ModelCard
from colonialwalk.learning.models import Cascade, DirectionTrees
from colonialwalk.learning.settings import GLOBAL_TRAINING, CascadeTraining, DirectionTraining
from colonialwalk.learning.walk_training import joined, train_direction_tree
from colonialwalk.study import valve_examples
from colonialwalk.study.examples import Example, Examples, global_tree_jobs, pooled, shape_sampler, unzipped
from colonialwalk.study.workers import Job, run_jobs
from colonialwalk.valve.doubt import calibrate, clues
from colonialwalk.valve.landmarks import (
    CROWN,
    KINDS,
    NAMES,
    OSTIA,
    valve_centre_lps_mm,
    wall_frames,
)
from colonialwalk.valve.model import Calibration, Refiner, ValveModel, ValveSettings
from colonialwalk.valve.refining import MIRROR, SCATTER_MM, opinion
from colonialwalk.valve.search import local_walks
from colonialwalk.valve.sharpness import edge_width_mm

_SCORE_WIDTH_MM = 2.2
_USUAL_OSTIUM_MM = np.array([6.0, 0.0, 14.0])  # from its hinge, in `wall_frames`
_REHEARSED = 100  # examples per refiner, of the simulated and of the labelled ones


@dataclass(frozen=True)
class ValveRecipe:
    simulated: int = 1200
    variants: int = 48  # of each labelled scan
    labelled_weight: int = 4
    global_training: DirectionTraining = GLOBAL_TRAINING
    local_training: DirectionTraining = DirectionTraining(
        reach_mm=26, spread_mm=30, samples=320_000, depth=13, crowding=0.95
    )
    refiners: int = 3
    cascade: CascadeTraining = CascadeTraining(
        stages=12, trees=110, depth=5, reach_mm=(18, 5), shrinkage=0.1, probes=512, focus=0.9
    )
    snapper: CascadeTraining = CascadeTraining(
        stages=4, trees=60, depth=6, reach_mm=(9, 5), shrinkage=0.12, probes=256, fitted_on=50_000
    )
    scorer: CascadeTraining = CascadeTraining(
        stages=1, trees=120, depth=6, reach_mm=(11, 11), shrinkage=0.12, probes=320, fitted_on=120_000
    )
    samples: int = 120_000  # for each cascade, snapper and scorer
    search: ValveSettings = field(default_factory=ValveSettings)

    simulated_examples = staticmethod(valve_examples.simulated_examples)
    labelled_examples = staticmethod(valve_examples.labelled_examples)

    def fit(
        self, rng: np.random.Generator, simulated: Examples, labelled: Sequence[Examples], card: ModelCard
    ) -> ValveModel:
        """Each refiner leaves some cases out, and its errors on those calibrate the uncertainty."""
        examples = pooled([simulated, *labelled])
        singles = [
            Examples(coarse=[c], fine=[f]) for c, f in zip(simulated.coarse, simulated.fine, strict=True)
        ]
        # A tenth of the simulated cases is plenty to leave out.
        splits = [(_split(singles, n, 10), _split(labelled, n, self.refiners)) for n in range(self.refiners)]
        jobs: list[Job[Any]] = [
            *(
                partial(self.fit_refiner, examples=sim.fine + real.fine * self.labelled_weight)
                for (sim, _), (real, _) in splits
            ),
            *global_tree_jobs(examples.whole, self.global_training),
            *self.local_tree_jobs(examples.coarse),
        ]
        parts = run_jobs(rng, jobs)
        refiners, global_trees = parts[: self.refiners], joined(parts[self.refiners : -len(NAMES)])
        local_trees = joined(parts[-len(NAMES) :])
        rehearsals = [
            (refiner, unseen) for refiner, split in zip(refiners, splits, strict=True) for _, unseen in split
        ]
        calibration = self.fit_calibration(rng, local_trees, rehearsals)
        return ValveModel(global_trees, local_trees, tuple(refiners), calibration, self.search, card)

    def local_tree_jobs(self, examples: Sequence[Example]) -> list[Job[DirectionTrees]]:
        fields, truths = unzipped(examples)
        train = partial(train_direction_tree, fields=fields, settings=self.local_training)
        return [partial(train, targets_lps_mm=truths[:, n]) for n in range(len(NAMES))]

    def fit_refiner(self, rng: np.random.Generator, examples: Sequence[Example]) -> Refiner:
        count = -(-self.samples // len(examples))
        mean_mm, other_shapes_mm = shape_sampler(unzipped(examples)[1])
        lessons = [
            Lesson(f, _shape_starts(rng, truth, mean_mm, other_shapes_mm(rng, count)), truth)
            for f, truth in examples
        ]
        cascade = train_cascade(rng, lessons, mean_mm, self.cascade)
        snappers, scorers = {}, {}
        for kind, which in KINDS.items():
            usable = [example for example in examples if not np.isnan(example[1][which]).all()]
            lessons = [_snap_lesson(rng, example, kind, count, 1.3) for example in usable]
            snappers[kind] = train_cascade(rng, lessons, LONE_POINT, self.snapper)
            lessons = [_score_lesson(rng, example, kind, count, snappers[kind]) for example in usable]
            scorers[kind] = train_cascade(rng, lessons, LONE_POINT, self.scorer)
        return Refiner(cascade, snappers, scorers)

    def fit_calibration(
        self, rng: np.random.Generator, trees: DirectionTrees, rehearsals: Sequence[tuple[Refiner, Examples]]
    ) -> Calibration:
        """Every rehearsal counts alike, so the few labelled cases weigh as much as the simulated ones."""
        jobs = [
            partial(self.rehearse, trees=trees, refiner=refiner, unseen=unseen)
            for refiner, unseen in rehearsals
            if unseen.fine
        ]
        results = run_jobs(rng, jobs)
        shares = [np.full(len(errors_mm), 1 / len(errors_mm)) for _, errors_mm in results]
        return calibrate(
            np.vstack([own for own, _ in results]),
            np.concatenate([e for _, e in results]),
            np.concatenate(shares),
        )

    def rehearse(
        self, rng: np.random.Generator, trees: DirectionTrees, refiner: Refiner, unseen: Examples
    ) -> tuple[Array, Array]:
        """Clues and errors of each landmark, on examples that the refiner has not seen."""
        all_clues, errors_mm = [], []
        for n in rng.permutation(len(unseen.fine))[:_REHEARSED]:
            (heart, truth), (root, _) = unseen.coarse[n], unseen.fine[n]
            colony = local_walks(
                rng, heart, trees, rng.normal(valve_centre_lps_mm(truth), 3.0), self.search.local_walk
            )
            own = opinion(
                rng,
                root,
                refiner,
                colony.targets_lps_mm(self.search.local_walk.consensus),
                self.search.starts,
            )
            all_clues.append(
                clues(own, colony.typical_variances_mm2, edge_width_mm(root, own.landmarks_lps_mm))
            )
            errors_mm.append(np.linalg.norm(own.landmarks_lps_mm - truth, axis=1))
        known = ~np.isnan(errors_mm)
        return np.array(all_clues)[known], np.array(errors_mm)[known]


def _split(groups: Sequence[Examples], share: int, shares: int) -> tuple[Examples, Examples]:
    """The groups kept for training, and every `shares`-th one, left out."""
    return pooled(group for n, group in enumerate(groups) if n % shares != share), pooled(
        groups[share::shares]
    )


def _shape_starts(
    rng: np.random.Generator, truth_lps_mm: Points, mean_mm: Points, shapes_mm: Points
) -> Points:
    """The shapes, put near the truth as roughly as the local walks do."""
    count, middle_mm = len(shapes_mm), valve_centre_lps_mm(mean_mm)
    frames = random_frames(rng, count, 10.0, 0.08) @ frames_of(
        truth_lps_mm[None, CROWN], mean_mm[CROWN] - middle_mm
    )
    shifts_mm = rng.normal(0, rng.uniform(1.0, 5.0, (count, 1, 1)), (count, 1, 3))
    return (shapes_mm - middle_mm) @ frames.transpose(0, 2, 1) + valve_centre_lps_mm(truth_lps_mm) + shifts_mm


def _snap_lesson(rng: np.random.Generator, example: Example, kind: str, count: int, widest: float) -> Lesson:
    """Landmarks of one kind share their trees, which multiplies what each labelled scan teaches."""
    field, truth = example
    own = truth[KINDS[kind]]
    targets = rng.choice(own[~np.isnan(own[:, 0])], count)
    offsets_mm = rng.normal(0, SCATTER_MM[kind], (count, 3)) * rng.uniform(0.3, widest, (count, 1))
    starts = targets + (wall_frames(truth, targets) @ offsets_mm[..., None])[..., 0]
    return Lesson(
        field, starts[:, None], targets[:, None], _loose_frames(rng, kind, wall_frames(truth, starts))
    )


def _score_lesson(
    rng: np.random.Generator, example: Example, kind: str, count: int, snapper: Cascade
) -> Lesson:
    """Places near the landmark and far from it. Most are the hard ones: where the snapper ends up.

    A sinus whose mouth does not show is searched too, and all of it scores nothing.
    """
    field, truth = example
    usual = truth.copy()
    hinges = truth[[NAMES.index("hinge_r"), NAMES.index("hinge_l")]]
    usual[OSTIA] = hinges + wall_frames(truth, hinges) @ _USUAL_OSTIUM_MM
    lesson = _snap_lesson(rng, (field, np.where(np.isnan(truth), usual, truth)), kind, count, 3.0)
    assert lesson.frames is not None
    starts = lesson.starts_lps_mm.copy()
    starts[::4, 0] = points_in_field(rng, field, (len(starts[::4]),))
    ends = np.where(rng.random((count, 1, 1)) < 0.75, refine(field, snapper, starts, lesson.frames), starts)
    distances_mm = np.nan_to_num(np.linalg.norm(ends - truth[KINDS[kind]], axis=-1), nan=np.inf).min(axis=1)
    return score_lesson(
        field, ends[:, 0], lesson.frames, np.exp(-((distances_mm / _SCORE_WIDTH_MM) ** 2) / 2)
    )


def _loose_frames(rng: np.random.Generator, kind: str, frames: Matrix) -> Matrix:
    frames = random_frames(rng, len(frames), 6.0, 0.06) @ frames
    if kind != "ostium":
        frames[::2] *= MIRROR
    return frames
