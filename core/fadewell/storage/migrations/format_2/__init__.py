"""Format 2: types of memory, plain column names, receipts and the queue."""
