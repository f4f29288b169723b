"""The rules, one file each. The engine discovers them."""
