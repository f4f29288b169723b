"""What `rhlint init` proposes to write. Each proposal is text in, text out."""
