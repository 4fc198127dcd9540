"""What each command does. Each imports only the part of the engine that it needs."""

from pathlib import Path

from colonialwalk.ct.reading import read_ct
from colonialwalk.report.plan_files import plan_text, write_plan
from colonialwalk.valve.model import load_valve_model
from colonialwalk.valve.plan import plan_valve


def plan(scan: Path, out: Path, model: Path | None, seed: int) -> None:
    valve_model = load_valve_model(model)
    result = plan_valve(read_ct(scan), valve_model, seed=seed)
    write_plan(result, out)
    print(plan_text(result))
