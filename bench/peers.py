"""Gives Faiss its best. Import this before NumPy."""

import os
from types import ModuleType

# These could hold a BLAS to an older CPU, and are read when it loads.
for variable in [name for name in os.environ if name.startswith("OPENBLAS_")]:
    del os.environ[variable]


def import_faiss() -> ModuleType:
    """Faiss's own OpenBLAS takes a CPU that it does not know for a very old one; NumPy's knows better."""
    import numpy  # noqa: F401
    from threadpoolctl import threadpool_info

    for library in threadpool_info():
        if library["internal_api"] == "openblas":
            os.environ["OPENBLAS_CORETYPE"] = library["architecture"]
    import faiss

    return faiss
