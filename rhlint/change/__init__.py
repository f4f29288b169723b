"""Every kind of input becomes one `Change`."""
