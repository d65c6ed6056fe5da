"""Local and Dask executors, background threads and progress bars."""
