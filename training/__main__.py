"""Train the reader's adapters from `examples/`, and print how they do on examples held back."""

import argparse
import zlib

from safetensors.numpy import save_file

from training import examples
from training.figures import print_figures
from training.fitting import fit
from training.recipes import RECIPES, Recipe

_ONE_IN = 20  # So many examples have one that is held back.


def main() -> None:
    recipes = {recipe.base.name: recipe for recipe in RECIPES}
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("--only", choices=recipes, help="train one adapter, and not both")
    parser.add_argument("--epochs", type=int, help="for a quick trial")
    parser.add_argument("--figures", action="store_true", help="only score the present adapters")
    args = parser.parse_args()
    for recipe in [recipes[args.only]] if args.only else RECIPES:
        base, digest, (taught, held) = recipe.base, examples.digest(recipe.files), _split(recipe)
        if not args.figures:
            print(f"Training the {base.name} adapter on {len(taught):,} messages.", flush=True)
            adapter = fit(recipe._replace(epochs=args.epochs or recipe.epochs), taught)
            save_file(adapter, base.adapter, {"examples": digest})
        print_figures(base, held)


def _split(recipe: Recipe) -> tuple[list[examples.Example], list[examples.Example]]:
    taught, held = [], []
    for path in recipe.files:
        for example in examples.read(path):
            if zlib.crc32(example.text.encode()) % _ONE_IN:
                taught += [example] * recipe.times.get(path.stem, 1)
            else:
                held.append(example)
    return taught, held


if __name__ == "__main__":
    main()
