"""Runs first in the browser's Python, and defers the imports that only micropip needs.

Pyodide imports asyncio and its package loader at start-up. The lab uses neither until micropip
runs for a learner's code.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any


class LazyModule(ModuleType):
    """Replaces a module until one of its attributes is accessed."""

    def load(self) -> ModuleType:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return import_module(self.__name__)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.load(), name)

    def create_proxy(self, name: str) -> Callable[..., Any]:
        """For `from module import name`, which would otherwise load the module at once."""
        return lambda *arguments, **options: getattr(self.load(), name)(*arguments, **options)


LAZY_MODULES = {
    name: LazyModule(name)
    for name in ("asyncio", "pyodide.webloop", "tempfile", "zipfile", "_colorize")
}
for module, name in (("tempfile", "NamedTemporaryFile"), ("zipfile", "ZipFile")):
    vars(LAZY_MODULES[module])[name] = LAZY_MODULES[module].create_proxy(name)


def skip_event_loop() -> None:
    """Pyodide's snapshots expect the JavaScript references that its event loop would take."""
    api = import_module("pyodide_js._api")
    vars(LAZY_MODULES["pyodide.webloop"])["scheduleCallback"] = api.scheduleCallback


vars(LAZY_MODULES["pyodide.webloop"])["_initialize_event_loop"] = skip_event_loop
sys.modules.update(LAZY_MODULES)


def finish_starting() -> None:
    """Call once the whole standard library is in place."""
    for lazy_module in LAZY_MODULES.values():
        lazy_module.load()
    import_module("pyodide.webloop")._initialize_event_loop()
