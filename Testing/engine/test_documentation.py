import re
from pathlib import Path

import pytest

from engine.ct.scans import itk_image, write_image

REPOSITORY = Path(__file__).parents[2]


@pytest.mark.parametrize(("page", "fewest"), [("README.md", 0), ("docs/python.md", 1)])
def test_the_python_examples_run_in_order(scan, tmp_path, monkeypatch, page, fewest):
    blocks = re.findall(
        r"^```python\n(.*?)^```", (REPOSITORY / page).read_text("utf-8"), re.DOTALL | re.MULTILINE
    )
    assert len(blocks) >= fewest
    write_image(tmp_path / "ct.nii.gz", itk_image(scan.ct))
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for number, block in enumerate(blocks, start=1):
        exec(compile(block, f"{page}, example {number}", "exec"), names)
