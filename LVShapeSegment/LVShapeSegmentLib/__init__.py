"""The LVShapeSegment module: its nodes, views, logic, panel and self-test."""
