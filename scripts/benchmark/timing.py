"""Tables of features, each at its usual size and, if it has a size, at ten times that."""

import time
from collections.abc import Callable
from statistics import median

Timer = Callable[[int], float]  # from a size to milliseconds


def create_timer(action: Callable[[int], object]) -> Timer:
    def timer(size: int) -> float:
        started = time.perf_counter()
        action(size)
        return 1000 * (time.perf_counter() - started)

    return timer


class Table:
    """Prints each row as soon as it is measured."""

    def __init__(self, rounds: int, has_large_size: bool = True) -> None:
        self.rounds, self.has_large_size = rounds, has_large_size
        print("| feature | size | time | at 10× the size |\n|---|---|---|---|")

    def measure_sizes(self, feature: str, size: int, timer: Timer) -> None:
        sizes = (size, 10 * size) if self.has_large_size else (size,)
        samples = [[timer(each) for each in sizes] for _ in range(self.rounds)]
        self._print(feature, f"{size:,}", *map(median, zip(*samples)))

    def measure_rounds(self, feature: str, timer: Timer) -> None:
        """For a feature of one size. Its timer is given the number of the round."""
        self.add_row(feature, median(map(timer, range(self.rounds))))

    def add_row(self, feature: str, milliseconds: float) -> None:
        self._print(feature, "", milliseconds)

    @staticmethod
    def _print(feature: str, size: str, usual: float, large_ms: float | None = None) -> None:
        larger = f"{large_ms:,.0f} ms" if large_ms else ""
        print(f"| {feature} | {size} | {usual:,.0f} ms | {larger} |", flush=True)
