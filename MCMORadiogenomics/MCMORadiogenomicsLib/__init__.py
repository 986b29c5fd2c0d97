"""All that knows Slicer or Qt. It calls the engine, `mcmo`, for every number and every verdict."""
