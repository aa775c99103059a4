"""Reading text: sentences, terms, languages, authorship, statements, dates, secrets, tokens."""
