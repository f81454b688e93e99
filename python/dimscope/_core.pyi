# The extension takes and returns plain objects; the modules that wrap it give them types.
from typing import Any

__version__: str

def __getattr__(name: str) -> Any: ...
