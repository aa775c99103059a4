"""Small classifiers over the embedding, each fitted to a file in `examples/`.

A miss is mended by adding an example. They work with any embedder, since each store gets its own.
"""
