"""Trees, the colonial walk, the shape cascade and model files. Knows no anatomy."""
