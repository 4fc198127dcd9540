"""A button that stays down until the user has clicked in a view."""

from collections.abc import Callable

import qt
from slicer.i18n import tr as _

from colonialwalk.arrays import Vector
from ColonialWalkTAVILib.scene.placement import PointRequest
from ColonialWalkTAVILib.widgets.parts import push_button


class PointButton:
    """`on_point` gets the click's world position in LPS millimetres, once the scene is as it was."""

    def __init__(
        self,
        text: str,
        prompt: str,
        tool_tip: str,
        on_start: Callable[[], None],
        on_point: Callable[[Vector], None],
    ) -> None:
        self._text, self._prompt = text, prompt
        self._on_start, self._on_point = on_start, on_point
        self._request: PointRequest | None = None
        self.widget = push_button(text, tool_tip, self._toggle)
        self.widget.checkable = True
        self._after_event = qt.QTimer()  # lets a view finish with the click before its point is removed
        self._after_event.setSingleShot(True)
        self._after_event.connect("timeout()", self._finish_if_over)

    def cancel(self) -> None:
        request, self._request = self._request, None
        if request:
            request.close()
        self.widget.checked, self.widget.text = False, self._text

    def _toggle(self) -> None:
        if self._request:
            self.cancel()
        else:
            self._on_start()
            self._request = PointRequest(_("Start here"), lambda: self._after_event.start(0))
            self.widget.checked, self.widget.text = True, self._prompt

    def _finish_if_over(self) -> None:
        if self._request and not self._request.is_waiting:
            position_lps_mm = self._request.position_lps_mm
            self.cancel()
            if position_lps_mm is not None:
                self._on_point(position_lps_mm)
