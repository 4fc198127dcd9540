from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption(
        "--scans", type=Path, metavar="DATASET", help="labelled scans to use instead of simulated ones"
    )


@pytest.fixture(scope="session")
def labelled_scans(request, tmp_path_factory):
    """Paths of scans, each with its valve.mrk.json beside it."""
    # Imported late: the extension's tests choose where the engine comes from.
    from colonialwalk.simulation.scan import simulate_scan
    from colonialwalk.study.dataset import labelled_cases, write_case

    dataset = request.config.getoption("--scans")
    if dataset is None:
        dataset = tmp_path_factory.mktemp("dataset")
        for seed in (1, 2):
            scan = simulate_scan(seed)
            write_case(dataset / f"case_{seed}", scan.ct, scan.landmarks_lps_mm)
    return [case.scan_path for case in labelled_cases([dataset])]
