"""A change from patch text: clean it, split it by file, then fit each file's hunks to the tree."""
