"""Format 3: links between spans, how each text stands, and who the user is.

Format 2 noted on each row and statement when it had ended. `converting` turns that into links, for
one memory and its kin at a time. `ledger` applies it to a store, and `../exports.py` to a file.
"""
