"""Reading text: sentences, terms, entities, statements, dates and tokens."""
