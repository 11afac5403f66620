"""Training and embedding on a Dask cluster."""
