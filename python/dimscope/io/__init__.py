"""Reading points from files, and writing results to them."""

from dimscope.io.reading import Table, read
from dimscope.io.writing import write_points, write_rows

__all__ = ["Table", "read", "write_points", "write_rows"]
