"""The ColonialWalkTAVI module: its nodes, views, logic, panel and self-test."""
