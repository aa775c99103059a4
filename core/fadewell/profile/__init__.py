"""What users tell of themselves: their own clauses, chosen by a classifier and kept word for word.

`clauses` cuts a message, `selection` chooses among the pieces and gives each a topic (`topics`),
and `changes` finds the later entries that an earlier statement must be shown with.
"""
