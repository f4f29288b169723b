"""One module per language, each turning tree-sitter's nodes into ours."""
