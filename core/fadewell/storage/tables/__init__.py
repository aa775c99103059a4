"""One class per table, each confined to one scope and one transaction."""
