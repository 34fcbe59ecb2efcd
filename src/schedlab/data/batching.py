"""Seeded mini-batches. The batch at update t depends on the seed and t, never on the method."""

import math
from random import Random


def shuffle_indices(row_count: int, seed: int, epoch: int) -> list[int]:
    """Return the permutation of range(`row_count`) for this `seed` and `epoch`."""
    # Only Random.random is guaranteed to be stable across Python versions; shuffle is not.
    random = Random((epoch + 1) << 40 | seed).random
    keys = [random() for _ in range(row_count)]
    return sorted(range(row_count), key=keys.__getitem__)


class BatchSampler:
    """Splits each epoch's shuffled rows into batches. A `batch_size` of 0 means the full batch."""

    def __init__(self, row_count: int, batch_size: int, seed: int) -> None:
        self.row_count = row_count
        self.batch_size = min(batch_size or row_count, row_count)
        self.batches_per_epoch = math.ceil(row_count / self.batch_size)
        self.seed = seed
        self._epoch = -1
        self._permutation: list[int] = []

    def locate_batch(self, t: int) -> tuple[int, slice]:
        """Return the epoch of update `t`, and its slice of that epoch's permutation."""
        epoch, index = divmod(t, self.batches_per_epoch)
        return epoch, slice(index * self.batch_size, (index + 1) * self.batch_size)

    def get_indices(self, t: int) -> list[int]:
        """Return the row indices for update `t`. An epoch's last batch may be smaller."""
        epoch, batch = self.locate_batch(t)
        if epoch != self._epoch:
            self._epoch = epoch
            self._permutation = shuffle_indices(self.row_count, self.seed, epoch)
        return self._permutation[batch]

    def count_visits(self, updates: int) -> int:
        """Return the total number of rows in the batches of the first `updates` updates."""
        epochs, batches = divmod(updates, self.batches_per_epoch)
        return epochs * self.row_count + batches * self.batch_size
