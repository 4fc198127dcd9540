"""One phase of the heartbeat."""

from dataclasses import dataclass

from colonialwalk.ct.volume import CT


@dataclass(frozen=True, eq=False)
class Phase:
    ct: CT
    percent: float | None = None  # of the R-R interval, where the scan says
