import time

TIMEOUT_MS = 120_000  # only a failing test waits this long, so it allows for a busy machine


def wait_until(predicate, describe):
    """Return the first truthy result of `predicate`; on timeout, fail with `describe()`."""
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while not (result := predicate()):
        assert time.monotonic() < deadline, f"Timed out waiting for {describe()}"
        time.sleep(0.05)
    return result
