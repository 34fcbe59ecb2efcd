"""Recover from a MemoryError in a learner's code."""

import gc
import sys
from types import CodeType, FrameType
from typing import Self

RESERVE_BYTES = 4 * 2**20
MAX_CONTAINER_BYTES = 1024  # listing a larger container's items could exhaust memory again
TOOL_ID = 3  # one of the `sys.monitoring` ids that have no assigned use


class MemoryGuard:
    """Retain the frames of `filename` that a MemoryError unwinds, innermost first.

    The traceback may lack them, since it too needs memory. Python would then free their locals
    recursively, and a long linked chain would overflow Pyodide's stack.
    """

    def __init__(self, filename: str) -> None:
        self.filename = filename
        self.frames: list[FrameType] = []
        self.reserve = bytes(RESERVE_BYTES)

    def __enter__(self) -> Self:
        sys.monitoring.use_tool_id(TOOL_ID, "schedlab")
        sys.monitoring.register_callback(TOOL_ID, sys.monitoring.events.PY_UNWIND, self._on_unwind)
        sys.monitoring.set_events(TOOL_ID, sys.monitoring.events.PY_UNWIND)
        return self

    def __exit__(self, *_: object) -> None:
        sys.monitoring.free_tool_id(TOOL_ID)

    def _on_unwind(self, code: CodeType, offset: int, error: BaseException) -> None:
        if isinstance(error, MemoryError):
            self.reserve = b""
            if code.co_filename == self.filename:
                self.frames.append(sys._getframe(1))

    def free_variables(self, namespace: dict[str, object]) -> None:
        """Free the locals of `frames` and the globals in `namespace`, without recursion."""
        objects = [value for frame in self.frames for value in frame.f_locals.values()]
        objects += namespace.values()
        self.frames.clear()
        namespace.clear()
        while objects:
            is_last_reference = sys.getrefcount(objects[-1]) == 2  # the list's, and the argument
            if is_last_reference and sys.getsizeof(objects[-1]) <= MAX_CONTAINER_BYTES:
                objects += gc.get_referents(objects.pop())
            else:
                objects.pop()
        gc.collect()
