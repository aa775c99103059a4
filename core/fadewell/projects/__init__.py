"""A memory for each repository, beside the person's own, which applies in all of them."""
