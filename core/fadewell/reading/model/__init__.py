"""The reader's neural model: a public MiniLM, an adapter that the project trains, and its heads.

`bases` fetches the public weights, `graph` merges an adapter into them for onnxruntime, `inputs`
lays a message out, and `network` runs it. `training/` makes the files in `adapters/`.
"""
