import os
import subprocess
import sys

import numpy as np
import pytest

from opinionmill.neural.kernels import int8_matmul
from opinionmill.neural.kernels.int16_matmul import affine, pack


@pytest.mark.parametrize(("rows", "depth", "columns"), [(0, 2, 16), (1, 64, 192), (7, 10, 9), (70, 1152, 48)])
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


@pytest.mark.parametrize(("rows", "depth", "columns"), [(1, 128, 16), (7, 256, 48), (130, 768, 32)])
def test_the_int8_product_survives_outliers_and_ignores_its_batch(rows, depth, columns):
    rng = np.random.default_rng(rows)
    inputs, sample, matrix, bias = (
        rng.standard_normal(shape, np.float32)
        for shape in ((rows, depth), (50, depth), (columns, depth), columns)
    )
    inputs[:, 5] += 60
    sample[:, 5] += 60
    quantised = int8_matmul.quantise(matrix, bias, sample)
    found = int8_matmul.affine(inputs, quantised)
    np.testing.assert_allclose(found, inputs @ matrix.T + bias, atol=0.12 * depth**0.5)
    np.testing.assert_array_equal(int8_matmul.affine(inputs[-1:], quantised), found[-1:])


@pytest.mark.parametrize("used", [1, 8, 31, 64, 128])
def test_no_int8_sum_overflows_where_inputs_equal_their_weights(used):
    row = np.zeros(128, np.float32)
    row[np.argsort(np.arange(128) % 4 // 2, kind="stable")[:used]] = 1  # one lane first
    matrix = np.tile([row, -row], (8, 1))
    quantised = int8_matmul.quantise(matrix, np.zeros(16, np.float32), np.zeros((1, 128), np.float32))
    np.testing.assert_allclose(int8_matmul.affine(matrix, quantised), matrix @ matrix.T, rtol=0.06)


def test_the_int8_product_is_right_on_a_cpu_without_avx2():
    test = f"{__file__}::test_no_int8_sum_overflows_where_inputs_equal_their_weights"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
    generic = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    result = subprocess.run(command, env=generic, capture_output=True, text=True)
    assert "5 passed" in result.stdout, result.stdout
