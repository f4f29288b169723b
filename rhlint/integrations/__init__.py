"""Where rhlint runs inside other systems."""
