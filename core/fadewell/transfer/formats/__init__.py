"""The readers. Each is a module with a `FORMAT`, which `detecting.py` lists.

Start at `content.py`, the interface, and `open_webui.py`, the shortest reader. Readers share
`json_values` for JSON, `fields` and `items` for columns and keys, `moments` and `phone_times` for
dates, `branches` for trees of messages, `people` and `roles` for speakers, `sessions` and `harness`
for coding agents, and `note_files` for subjects.
"""
