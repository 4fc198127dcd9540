"""Scoring a model on cases that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from colonialwalk.errors import InputError, NoResultError
from colonialwalk.study import scores
from colonialwalk.study.cases import REAL, Case
from colonialwalk.study.workers import run_jobs
from colonialwalk.valve.model import ValveModel


@dataclass(frozen=True)
class Outcome:
    name: str
    group: str  # real and simulated scans are never averaged together
    figures: scores.Figures = field(default_factory=dict)
    refusal: str | None = None


@dataclass(frozen=True)
class Summary:
    mean: float
    least: float
    most: float
    total: float
    scans: int


@dataclass(frozen=True)
class Evaluation:
    outcomes: list[Outcome]
    trained_on: tuple[str, ...] = ()  # cases that were left out for that reason

    def groups(self) -> dict[str, list[Outcome]]:
        names = dict.fromkeys(outcome.group for outcome in self.outcomes)
        return {name: [outcome for outcome in self.outcomes if outcome.group == name] for name in names}

    def summary(self, group: str) -> dict[str, Summary]:
        columns: dict[str, list[float]] = {}
        for outcome in self.groups()[group]:
            for name, value in outcome.figures.items():
                columns.setdefault(name, []).extend([] if np.isnan(value) else [value])
        return {
            name: Summary(sum(v) / len(v), min(v), max(v), sum(v), len(v)) for name, v in columns.items() if v
        }

    def headlines_mm(self) -> dict[str, float]:
        """The mean error of each group, by a title that counts its scans."""
        means = {group: self.summary(group).get("mean_error_mm") for group in self.groups()}
        return {
            f"{mean.scans} unseen {group} scans": round(mean.mean, 2) for group, mean in means.items() if mean
        }


def evaluate(model: Any, cases: Sequence[Case]) -> Evaluation:
    results = run_jobs(np.random.default_rng(0), (partial(_outcome, model, case) for case in cases))
    trained_on = tuple(case.name for case, outcome in zip(cases, results, strict=True) if outcome is None)
    if len(trained_on) == len(cases):
        raise InputError("The model was trained on all of these scans, so they cannot score it. Use --folds.")
    return Evaluation([outcome for outcome in results if outcome], trained_on)


def _outcome(model: Any, case: Case, _: np.random.Generator) -> Outcome | None:
    scan = case.load()
    if scan.fingerprint() in model.card.scan_fingerprints:
        return None
    is_valve = isinstance(model, ValveModel)
    try:
        figures = scores.valve_figures(model, scan) if is_valve else scores.ventricle_figures(model, scan)
    except NoResultError as error:
        return Outcome(case.name, case.group, refusal=str(error))
    if case.group == REAL:
        figures |= (
            scores.valve_crop_figures(model, scan) if is_valve else scores.ventricle_crop_figures(model, scan)
        )
    return Outcome(case.name, case.group, {name: float(value) for name, value in figures.items()})
