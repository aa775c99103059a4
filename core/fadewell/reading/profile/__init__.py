"""What users tell of themselves: their own clauses, chosen by a classifier and kept word for word.

`clauses` cuts a message, `judging` classifies the pieces, `voice` sets borrowed ones aside, and
`selection` makes entries of the rest, each on one of the `topics`.
`choosing` does that for a batch of turns and facts.
"""
