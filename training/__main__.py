"""Train the reader's adapters from `examples/`, and print how they do on examples held back."""

import argparse
import zlib

from safetensors.numpy import save_file

from fadewell.reading.model.bases import ENGLISH, MULTILINGUAL, Base
from training import examples
from training.figures import print_figures
from training.fitting import fit

_EPOCHS = {ENGLISH: 5, MULTILINGUAL: 2}
_ONE_IN = 20  # So many examples have one that is held back.


def main() -> None:
    bases = {base.name: base for base in _EPOCHS}
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("--only", choices=bases, help="train one adapter, and not both")
    parser.add_argument("--epochs", type=int, help="for a quick trial")
    parser.add_argument("--figures", action="store_true", help="only score the present adapters")
    args = parser.parse_args()
    for base in [bases[args.only]] if args.only else bases.values():
        digest, (taught, held) = examples.digest(), _split(base)
        if not args.figures:
            print(f"Training the {base.name} adapter on {len(taught):,} messages.", flush=True)
            adapter = fit(base, taught, args.epochs or _EPOCHS[base])
            save_file(adapter, base.adapter, {"examples": digest})
        print_figures(base, held)


def _split(base: Base) -> tuple[list[examples.Example], list[examples.Example]]:
    """Two small files count more than once. The English model cannot read the other languages."""
    taught, held = [], []
    for path in examples.files():
        times = {"languages": 3 * (base is MULTILINGUAL), "notes": 2}.get(path.stem, 1)
        for example in examples.read(path) if times else ():
            if zlib.crc32(example.text.encode()) % _ONE_IN:
                taught += [example] * times
            else:
                held.append(example)
    return taught, held


if __name__ == "__main__":
    main()
