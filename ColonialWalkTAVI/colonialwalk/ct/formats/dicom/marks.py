"""What a header says about the moment of the heartbeat that a slice shows."""

import re
from typing import NamedTuple

_NUMBER = r"\d+(?:\.\d+|,\d(?!\d))?"
_PERCENT = re.compile(rf"({_NUMBER})\s*%")
# A range of phases, or the strength of a reconstruction or dose setting.
_NOT_A_PHASE = re.compile(
    rf"(?:(?<![\w.]){_NUMBER}\s*%?\s*(?:-|to)|asir(?:[ _-]?v)?|\bar|\bss|dose|blend|mix)[\s:=_]*{_NUMBER}\s*%"
    rf"|{_NUMBER}\s*%\s*(?:asir|dose)(?![\s:=_-]*v?\s*{_NUMBER}\s*%)",
    re.IGNORECASE,
)
_MOMENT = re.compile(rf"{_NUMBER}\s*(?:%|ms)")
_LATEST_PERCENT = 110  # some scanners run on past the next R wave


class Marks(NamedTuple):
    """The most trustworthy first. None where the header is silent."""

    nominal_percent: float | None
    scan_options_percent: float | None
    comments_percent: float | None
    description_percent: float | None
    trigger_ms: float | None
    temporal_position: float | None

    @property
    def percent(self) -> float | None:
        return next((percent for percent in self[:PERCENT_MARKS] if percent is not None), None)


PERCENT_MARKS = Marks._fields.index("trigger_ms")


def percent_in_text(text: str) -> float | None:
    """The one percentage in a description or comment, as in "CorCTA 0.6 BestDiast 72 %"."""
    found = {float(number.replace(",", ".")) for number in _PERCENT.findall(_NOT_A_PHASE.sub("", text))}
    return found.pop() if len(found) == 1 and max(found) <= _LATEST_PERCENT else None


def percent_in_scan_options(options: str) -> float | None:
    """Siemens writes 30 % as TP30PC0965."""
    found = re.search(r"\bTP(\d+)PC", options)
    return float(found[1]) if found else None


def without_moment(description: str) -> str:
    """What the descriptions of one beat's series have in common."""
    return " ".join(_MOMENT.sub("", description).split())
