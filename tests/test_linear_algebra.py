"""Cholesky factors, Jacobi eigenvectors and greedy pairing against LAPACK, through a driver in C."""

import ctypes
import os
import shlex
import subprocess

import mimo_model as mimo
import numpy as np
import pytest
from harness import ROOT
from numpy.testing import assert_allclose, assert_array_equal

EPSILON = 2.0**-23
# Eigenvalues by order.
SPECTRA = {
    "plain": lambda order: np.linspace(1, 0.1, order),
    "badly conditioned": lambda order: np.logspace(0, -9, order),
    "rank 1": lambda order: np.arange(order) == 0,
    "half rank": lambda order: np.arange(order) <= order // 2 - 1,
    "nearly equal": lambda order: 1 - 1e-4 * np.arange(order),
    "two groups": lambda order: np.where(np.arange(order) % 2, 1, 1e-3) * (1 + 1e-3 * np.arange(order)),
}


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    path = tmp_path_factory.mktemp("driver") / "linear_algebra.so"
    flags = ["-std=c11", "-ffp-contract=off", "-shared", "-fPIC", "-I.", "-Isrc", "-Iinclude"]
    compiler = shlex.split(os.environ.get("CC", "cc"))
    subprocess.run(
        [*compiler, *flags, "tests/drivers/linear_algebra.c", "-o", path, "-lm"], cwd=ROOT, check=True
    )
    library = ctypes.CDLL(str(path))

    def argument(value):
        if isinstance(value, np.ndarray):
            return ctypes.c_void_p(value.ctypes.data)
        return ctypes.c_float(value) if isinstance(value, float) else value

    return lambda name, *values: getattr(library, f"driver_{name}")(*map(argument, values))


def normal(random, *shape):
    return (random.normal(size=shape) + 1j * random.normal(size=shape)) / np.sqrt(2)


def matrices(spectrum, order, scales, count):
    """Each as the lower triangle in single precision, and in full."""
    random = np.random.default_rng(order)
    for scale in np.repeat(scales, count):
        basis = np.linalg.qr(normal(random, order, order))[0]
        matrix = scale * (basis * SPECTRA[spectrum](order)) @ mimo.adjoint(basis)
        matrix = (matrix + mimo.adjoint(matrix)) / 2
        yield matrix[np.tril_indices(order)].astype(np.complex64), matrix


def lower(triangle, order):
    """The diagonal's imaginary parts are no part of the matrix."""
    matrix = np.zeros((order, order), complex)
    matrix[np.tril_indices(order)] = triangle
    return np.tril(matrix, -1) + np.diag(matrix.diagonal().real)


@pytest.mark.parametrize("spectrum", SPECTRA)
def test_cholesky_factors_and_inverses(call, spectrum):
    for order in (1, 2, 3, 4, 8, 13, 32, 64):
        for triangle, matrix in matrices(spectrum, order, [0, 1e-6, 1, 1e2, 1e4], 2):
            loaded = matrix + np.eye(order)
            call("factorise", triangle, order, 1.0)
            columns = np.empty((order, order), np.complex64)
            call("invert", triangle, order, columns)
            # The usual bounds: rounding against the matrix's norm, and times the condition for what follows.
            error = 8 * EPSILON * np.linalg.norm(loaded, 2)
            assert_allclose(mimo.outer(lower(triangle, order)), loaded, rtol=0, atol=error)
            assert_allclose(lower(triangle, order), np.linalg.cholesky(loaded), rtol=0, atol=error)
            assert_allclose(columns.T, np.linalg.inv(loaded), rtol=0, atol=error)


@pytest.mark.parametrize("spectrum", SPECTRA)
def test_factors_stay_true_where_rounding_hides_the_loading(call, spectrum, record_property):
    worst = 0
    for order in (2, 4, 8, 16, 32, 64):
        for triangle, matrix in matrices(spectrum, order, [1e6, 1e7, 1e8, 1e10, 1e16], 4):
            loaded = matrix + np.eye(order)
            call("factorise", triangle, order, 1.0)
            assert np.isfinite(triangle).all()
            factor = lower(triangle, order)
            assert factor.diagonal().real.min() >= 1
            worst = max(worst, abs(mimo.outer(factor) - loaded).max() / np.linalg.norm(loaded, 2))
    record_property("error", worst)
    assert worst < 1e-4


@pytest.mark.parametrize("spectrum", SPECTRA)
def test_jacobi_sweeps_suffice_up_to_order_8(call, spectrum, record_property):
    worst = 0
    for order in range(1, 9):
        for triangle, matrix in matrices(spectrum, order, [0, 1e-12, 1, 1e15], 10):
            vectors = np.empty((order, order), np.complex64)
            call("diagonalise", triangle, order, vectors)
            values, vectors = lower(triangle, order).diagonal().real, vectors.T.astype(complex)
            norm = np.linalg.norm(matrix, 2) or 1
            assert (np.diff(values) <= 0).all()
            worst = max(
                worst,
                abs(values - np.linalg.eigvalsh(matrix)[::-1]).max() / norm,
                abs(matrix @ vectors - vectors * values).max() / norm,
                abs(mimo.outer(vectors) - np.eye(order)).max(),
            )
    record_property("error", worst)
    assert worst < 32 * EPSILON


def test_of_equal_eigenvalues_the_first_stays_ahead(call):
    triangle, vectors = np.eye(4)[np.tril_indices(4)].astype(np.complex64), np.empty((4, 4), np.complex64)
    call("diagonalise", triangle, 4, vectors)
    assert_array_equal(vectors, np.eye(4))


SIGNATURES = {
    "independent": normal,
    "in three dimensions": lambda random, *shape: normal(random, *shape[:2], 3) @ normal(random, 3, shape[2]),
    "nearly parallel": lambda random, *shape: normal(random, shape[2]) + 0.03 * normal(random, *shape),
    "twins": lambda random, *shape: normal(random, shape[0] // 2, *shape[1:]).repeat(2, axis=0),
}


@pytest.mark.parametrize("kind", SIGNATURES)
@pytest.mark.parametrize(
    ("ues", "rank", "ports", "max_layers"), [(4, 1, 3, 3), (10, 2, 32, 12), (32, 4, 18, 16)]
)
def test_greedy_pairing(call, kind, ues, rank, ports, max_layers, record_property):
    random, compared, worst_db = np.random.default_rng(ports), 0, 0
    for _ in range(12):
        amplitudes = 10 ** (random.uniform(0, 40, (ues, 1, 1)) / 20) / np.sqrt(ports)
        signatures = (amplitudes * SIGNATURES[kind](random, ues, rank, ports)).astype(np.complex64)
        rates = random.uniform(1, 3, ues).astype(np.float32)
        layer_ue, sinr = np.empty(max_layers, np.uint32), np.empty(max_layers, np.float32)
        layers = call("pair", signatures, rates, ues, rank, ports, max_layers, layer_ue, sinr)
        offers, link = signatures.astype(complex).swapaxes(1, 2), mimo.Shannon(min_sinr=0, max_sinr=np.inf)
        expected, stack, margin = mimo.pair(offers, 1 / rates, max_layers, max_layers, link)
        if margin > 1e-4:
            compared += 1
            assert list(layer_ue[:layers]) == expected
            exact = mimo.pairing_sinr(stack, mimo.documented_loading(layers, max_layers))
            worst_db = max(worst_db, abs(10 * np.log10(sinr[:layers] / exact)).max())
    record_property("error", worst_db)
    assert compared >= 8
    assert worst_db < 0.05
