"""Wall times of rivals."""

import statistics
import time
from collections.abc import Callable, Sequence


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(rivals: Sequence[Callable[[], object]], runs: int) -> list[float]:
    """The seconds of each, taken in turns."""
    return [statistics.median(times) for times in zip(*([timed(work) for work in rivals] for _ in range(runs)))]
