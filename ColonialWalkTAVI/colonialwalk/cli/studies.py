"""The commands that work on many scans."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from colonialwalk.errors import InputError
from colonialwalk.files import replaced
from colonialwalk.study import evaluation, experiments
from colonialwalk.study.cases import REAL, Case, cohort_cases
from colonialwalk.study.dataset import dataset_cases, write_simulated_case
from colonialwalk.study.evaluation_files import evaluation_text, write_evaluation
from colonialwalk.study.training import Training, default_recipe
from colonialwalk.study.valve_training import ValveRecipe
from colonialwalk.study.workers import run_jobs
from colonialwalk.valve.model import load_valve_model
from colonialwalk.ventricle.model import load_ventricle_model

_tell = partial(print, file=sys.stderr, flush=True)
_EXPERIMENT_SCANS = {"valve": 300, "lv": 95}


def simulate(out: Path, cases: int, cohort: str, seed: int) -> None:
    def write(case: Case, _: np.random.Generator) -> None:
        write_simulated_case(out / case.name, case.load())

    run_jobs(
        np.random.default_rng(seed), (partial(write, case) for case in cohort_cases(cohort, cases, seed))
    )
    print(f"Wrote {cases} simulated scans to {out}.")


def train(
    kind: str,
    datasets: list[Path],
    out: Path,
    simulated: int | None,
    description: str,
    folds: int | None,
    report: Path | None,
    seed: int,
) -> None:
    recipe = default_recipe(kind, simulated)
    training = Training(recipe, dataset_cases(datasets, kind), seed, description, _tell)
    with replaced(out) as draft:
        draft.touch()  # so that a folder that cannot be written to fails now, not after the work
        outcomes = training.cross_validate(folds).outcomes if folds else []
        model = training.model()
        _tell("Testing on unseen simulated scans")
        # `simulate` with the same seed writes the cohort's first scans, so those may be in the data sets.
        taken = sum(case.group != REAL for case in training.cases)
        unseen = cohort_cases("gated", taken + 2 + recipe.simulated // 60, seed)[taken:]
        outcomes += evaluation.evaluate(model, unseen).outcomes
        result = evaluation.Evaluation(outcomes)
        replace(model, card=replace(model.card, mean_error_mm=result.headlines_mm())).save(draft)
    _show(result, report)


def evaluate(
    kind: str, datasets: list[Path], out: Path, simulated: int | None, cohorts: list[str], cases: int,
    model: Path | None, folds: int | None, experiments: bool, seed: int,
) -> None:  # fmt: skip
    labelled = dataset_cases(datasets, kind)
    if cohorts and (folds or experiments):
        raise InputError(
            "--cohort tests one finished model, so it does not go with --folds or --experiments."
        )
    if experiments:
        _repeat_experiments(kind, labelled, simulated, seed, out)
    elif folds:
        _show(
            Training(default_recipe(kind, simulated), labelled, seed, tell=_tell).cross_validate(folds), out
        )
    elif labelled or cohorts:
        loaded = load_valve_model(model) if kind == "valve" else load_ventricle_model(model)
        _show(
            evaluation.evaluate(
                loaded, [*labelled, *(c for name in cohorts for c in cohort_cases(name, cases, seed))]
            ),
            out,
        )
    else:
        raise InputError("There is nothing to evaluate on. Give a DATASET or a --cohort.")


def _repeat_experiments(kind: str, cases: list[Case], simulated: int | None, seed: int, out: Path) -> None:
    recipe = default_recipe(kind, simulated or _EXPERIMENT_SCANS[kind])
    if isinstance(recipe, ValveRecipe):
        tables = experiments.valve_experiments(cases, recipe, seed)
    else:
        tables = experiments.ventricle_experiments(cases, recipe, seed)
    print(experiments.write_tables(tables, out))


def _show(result: evaluation.Evaluation, folder: Path | None) -> None:
    print(evaluation_text(result))
    if folder:
        write_evaluation(result, folder)
