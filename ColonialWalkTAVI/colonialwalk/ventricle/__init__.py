"""The left ventricle: its mesh, finding it, and its volumes and wall."""
