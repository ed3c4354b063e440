"""What stereo and flow share: the options of a local search, and its energies."""

from typing import TypeVar

from . import _core
from ._options import Estimator, Option

Searching = TypeVar("Searching", bound=_core.Stereo | _core.Flow)


class LocalSearch(Estimator[Searching]):
    operators: Option[str] = Option()
    frontiers: Option[str] = Option()
    cell_side: Option[int] = Option()
    start: Option[str] = Option()
    rounds: Option[int] = Option()
    coarse_rounds: Option[int] = Option()
    patience: Option[int] = Option()
    window: Option[int] = Option()
    gradient_percent: Option[int] = Option()
    record_energies: Option[bool] = Option()

    def energies(self) -> list[tuple[int, int, int]]:
        """The level, number and energy of each round of the last search, if they were recorded."""
        with self._lock:
            return self._engine().energies()
