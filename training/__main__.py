"""Train the reader's adapters from `examples/`, and print how they do on examples held back."""

import argparse
import zlib
from pathlib import Path

from safetensors.numpy import save_file

from training import examples
from training.figures import print_figures
from training.fitting import extend, fit
from training.recipes import RECIPES, Recipe

_ONE_IN = 20  # So many examples have one that is held back.


def main() -> None:
    recipes = {recipe.base.name: recipe for recipe in RECIPES}
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("--only", choices=recipes, help="train one adapter, and not both")
    parser.add_argument("--epochs", type=int, help="for a quick trial")
    parser.add_argument("--figures", action="store_true", help="only score the present adapters")
    parser.add_argument(
        "--new", nargs="+", type=Path, metavar="FILE", help="teach the present adapters these too"
    )
    args = parser.parse_args()
    for recipe in [recipes[args.only]] if args.only else RECIPES:
        recipe = recipe._replace(epochs=args.epochs or recipe.epochs)
        if not args.figures:
            _train(recipe, [path.resolve() for path in args.new or ()])
        print_figures(recipe.base, _split(recipe, recipe.files)[1])


def _train(recipe: Recipe, new: list[Path]) -> None:
    print(f"Training the {recipe.base.name} adapter.", flush=True)
    digest = examples.digest(recipe.files)
    known, _ = _split(recipe, [path for path in recipe.files if path not in new])
    adapter = extend(recipe, _split(recipe, new)[0], known) if new else fit(recipe, known)
    save_file(adapter, recipe.base.adapter, {"examples": digest})


def _split(
    recipe: Recipe, files: list[Path]
) -> tuple[list[examples.Example], list[examples.Example]]:
    taught, held = [], []
    for path in files:
        for example in examples.read(path):
            if zlib.crc32(example.text.encode()) % _ONE_IN:
                taught += [example] * recipe.times.get(path.stem, 1)
            else:
                held.append(example)
    return taught, held


if __name__ == "__main__":
    main()
