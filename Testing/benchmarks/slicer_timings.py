"""Time the Slicer module on one scan in the test host, and print median milliseconds as JSON.

"Cold" is a session's first search, with the kernels already compiled on disk. Views are drawn by the
host's OpenGL, which without a graphics card is far slower than a desktop's.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from slicer_host.desktop import STOCK_VIEWS, Desktop
from slicer_host.faults import FaultLog
from slicer_host.layout import REPOSITORY
from slicer_host.rendering import SliceRenderer

MODULE = "ColonialWalkTAVI"
SESSIONS, REPEATS, DRAG_STEPS = 3, 5, 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ct", type=Path, help="an image file or a DICOM folder")
    parser.add_argument("--home", type=Path, help="time one session, with this folder for Slicer's cache")
    arguments = parser.parse_args()
    timings_ms = time_session(arguments.ct, arguments.home) if arguments.home else time_sessions(arguments.ct)
    print(json.dumps(timings_ms))


def time_sessions(ct_path: Path) -> dict[str, float]:
    """Each is a fresh process. One more goes first, uncounted, to compile."""
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, __file__, str(ct_path), "--home", home]
        sessions = [json.loads(subprocess.check_output(command)) for _ in range(1 + SESSIONS)][1:]
    return {name: round(statistics.median(session[name] for session in sessions), 2) for name in sessions[0]}


def time_session(ct_path: Path, home: Path) -> dict[str, float]:
    with FaultLog() as faults:
        desktop = Desktop(home, [REPOSITORY / MODULE])
        timings_ms = {"module_import_ms": median_ms(lambda: desktop.load_module(MODULE), 1)}
        search = partial(sys.modules[MODULE].ColonialWalkTAVILogic().run, desktop.load_volume(ct_path))
        timings_ms["logic_cold_ms"] = median_ms(search, 1)
        timings_ms["logic_warm_ms"] = median_ms(search, REPEATS)
        with desktop.module_widget(MODULE) as widget:
            timings_ms |= time_panel(desktop, widget)
        faults.check()
    return timings_ms


def time_panel(desktop: Desktop, widget: Any) -> dict[str, float]:
    renderers = [SliceRenderer(desktop, name) for name in STOCK_VIEWS]
    markups = widget.logic.result.markups

    def start_afresh() -> None:
        desktop.scene.RemoveNode(widget.logic.result.markups)
        widget.logic.restore_views()

    def press_button() -> None:
        widget.panel.find_button.click()
        desktop.app.processEvents()
        for renderer in renderers:
            renderer.render()

    def drag_hinge() -> None:
        r, a, s = markups.GetNthControlPointPositionWorld(0)
        markups.SetNthControlPointPositionWorld(0, r, a, s + 0.1)
        desktop.app.processEvents()

    drag_ms = median_ms(drag_hinge, DRAG_STEPS)
    return {"button_to_views_ms": median_ms(press_button, REPEATS, start_afresh), "drag_update_ms": drag_ms}


def median_ms(
    action: Callable[[], Any], repeats: int, before_each: Callable[[], None] = lambda: None
) -> float:
    times_ms = []
    for _ in range(repeats):
        before_each()
        start_s = time.perf_counter()
        action()
        times_ms.append(1000 * (time.perf_counter() - start_s))
    return statistics.median(times_ms)


if __name__ == "__main__":
    main()
