"""What is forgotten on request, and what is never kept.

    "I'm on lithium and allergic to latex."   then   "please forget about my medication"

1. `requests` takes the reader's claim as a request, and does the steps below.
2. `targets` finds the clause that it means among the `sayings`: "I'm on lithium".
3. `restatements` finds where else that was said, and the replies that tell of it.
4. `marking` withholds those clauses and the request. The latex stays.
5. `retention` erases them after the days of grace, and all that is older than `keep_days`.

`replies` reaches the replies that come later or belong to others, and `erasure` deletes by id.
`screening` keeps words from being stored at all: what is off the record, and barred topics.
"""
