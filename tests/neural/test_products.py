import numpy as np
import pytest

from opinionmill.neural.kernels.int16_matmul import affine, pack


@pytest.mark.parametrize(
    ("rows", "depth", "columns"), [(0, 2, 16), (1, 64, 192), (7, 10, 32), (70, 1152, 48)]
)
def test_the_integer_product_matches_floats_and_ignores_its_batch(rows, depth, columns):
    rng = np.random.default_rng(rows)
    inputs, matrix, bias = (
        rng.standard_normal(shape, np.float32) for shape in ((rows, depth), (depth, columns), (columns,))
    )
    found = affine(inputs, pack(matrix), bias)
    np.testing.assert_allclose(found, inputs @ matrix + bias, atol=3e-3 * depth**0.5)
    np.testing.assert_array_equal(affine(inputs[-1:], pack(matrix), bias), found[-1:])


def test_the_largest_possible_sum_does_not_overflow():
    ones = np.ones((3072, 16), np.float32)
    np.testing.assert_allclose(affine(ones.T.copy(), pack(ones), ones[0]), 3073, rtol=5e-3)
