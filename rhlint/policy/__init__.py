"""What a project asks of rhlint."""
