"""Check the form of the files named, or of all, and count what they hold."""

import sys
from collections import Counter
from pathlib import Path

from training.examples import files, read

for path in [Path(name) for name in sys.argv[1:]] or files():
    examples = read(path)
    acts = Counter(mark.act for example in examples for mark in example.marks)
    relations = Counter(relation for example in examples for relation, _ in example.relations)
    print(path.name, len(examples), dict(acts), dict(relations))
