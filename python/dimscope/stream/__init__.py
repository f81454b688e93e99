"""Data larger than memory, or spread over many machines.

The C++ library turns a job into passes over the rows. This package finds the shards, reads them, keeps
checkpoints and hands blocks to Dask. Its modules are imported only by the calls that need them.
"""
