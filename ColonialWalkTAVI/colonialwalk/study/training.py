"""Training and cross-validating either kind of model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from colonialwalk.errors import InputError
from colonialwalk.learning.model_file import ModelCard
from colonialwalk.study.cases import Case
from colonialwalk.study.evaluation import Evaluation, evaluate
from colonialwalk.study.examples import Examples, pooled
from colonialwalk.study.valve_training import ValveRecipe
from colonialwalk.study.ventricle_training import VentricleRecipe
from colonialwalk.study.workers import run_jobs

Recipe = ValveRecipe | VentricleRecipe

_FEWEST_SIMULATED = 10


def default_recipe(kind: str, simulated: int | None = None) -> Recipe:
    recipe: Recipe = ValveRecipe() if kind == "valve" else VentricleRecipe()
    return recipe if simulated is None else replace(recipe, simulated=simulated)


@dataclass(frozen=True, eq=False)
class Training:
    """Examples are made once, and serve every fold and the final model. The seed fixes all of it."""

    recipe: Recipe
    cases: Sequence[Case]
    seed: int = 0
    description: str = ""
    tell: Callable[[str], None] = lambda _: None

    def __post_init__(self) -> None:
        if self.recipe.simulated < _FEWEST_SIMULATED:
            raise InputError(
                f"Training needs at least {_FEWEST_SIMULATED} simulated scans, not {self.recipe.simulated}."
            )

    def model(self) -> Any:
        return self._fit(range(len(self.cases)), "the model")

    def cross_validate(self, folds: int) -> Evaluation:
        """Each case is scored by a model that never saw it."""
        if folds > len(self.cases):
            raise InputError(f"{folds} folds need as many cases, and there are {len(self.cases)}.")
        outcomes = []
        for fold in range(folds):
            model = self._fit(
                [n for n in range(len(self.cases)) if n % folds != fold], f"fold {fold + 1} of {folds}"
            )
            outcomes += evaluate(model, self.cases[fold::folds]).outcomes
        return Evaluation(sorted(outcomes, key=lambda outcome: outcome.name))

    def _fit(self, chosen: Sequence[int], what: str) -> Any:
        labelled, simulated = [self._labelled[n] for n in chosen], self._simulated
        card = ModelCard(
            self.description, tuple(mark for mark, _ in labelled), self.recipe.simulated, self.seed
        )
        self.tell(f"Training {what}")
        return self.recipe.fit(self._rng(2), simulated, [examples for _, examples in labelled], card)

    @cached_property
    def _labelled(self) -> list[tuple[str, Examples]]:
        def prepare(case: Case, rng: np.random.Generator) -> tuple[str, Examples]:
            scan = case.load()
            return scan.fingerprint(), self.recipe.labelled_examples(rng, scan, self.recipe.variants)

        self.tell(f"Reading {len(self.cases)} labelled scans")
        labelled = run_jobs(self._rng(0), (partial(prepare, case) for case in self.cases))
        first: dict[str, Case] = {}
        for case, (mark, _) in zip(self.cases, labelled, strict=True):
            if first.setdefault(mark, case) is not case:
                raise InputError(f"{first[mark].name} and {case.name} are the same scan. Remove one.")
        return labelled

    @cached_property
    def _simulated(self) -> Examples:
        self.tell(f"Simulating {self.recipe.simulated} scans")
        jobs = (
            partial(self.recipe.simulated_examples, with_whole=n % 3 == 0)
            for n in range(self.recipe.simulated)
        )
        return pooled(run_jobs(self._rng(1), jobs))

    def _rng(self, stream: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, stream])
