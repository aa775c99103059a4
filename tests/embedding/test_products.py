import numpy as np
import pytest

from fadewell.models.embedding.products import dots


@pytest.mark.parametrize(("few", "many"), [(1, 0), (0, 5), (1, 7), (3, 900), (300, 900)])
def test_dots_are_the_product_of_the_matrices(few, many):
    chance = np.random.default_rng(0)
    rows, others = (chance.random((count, 24), np.float32) for count in (few, many))
    found = dots(rows, others)
    assert (found.shape, found.dtype) == ((few, many), np.float32)
    assert np.allclose(found, rows @ others.T)
