"""The file formats behind `ct.reading`. Each gives a scan's phases, whose voxels are read on request."""
