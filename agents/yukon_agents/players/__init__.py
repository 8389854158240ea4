"""The fair agents. Each module here registers the built-in ones that it has, so a new one needs no other change."""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
