"""The peers for Gaussian jobs. Each goes from the files to every mean and sd, totals included."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
import scipy.linalg as la
import scipy.sparse

from speed.problem import Problem, Unsupported, only

_BLOCK_ROWS = 4096
_MOST_DENSE_ROWS = 12_000
# Means and sds, variables before totals; and when all but the marginal sds were known, if sooner.
Answer = tuple[Any, Any, float | None]


class Gaussian:
    def __init__(self, problem: Problem) -> None:
        problem.check_fields()
        job, observations = problem.job, problem.job["observations"]
        only(observations, "values", "sd", "weight", "site", "time", "units")
        self.parts = [problem.parts(job["sensitivity"][name]) for name in job["priors"]]
        sizes = [parts[0].shape[1] for parts in self.parts]
        self.y = problem.array(observations["values"])
        self.m, self.n = len(self.y), sum(sizes)
        weight = problem.vector(observations.get("weight", 1), 1)
        self.error = problem.vector(observations["sd"], self.m) / np.sqrt(weight)
        priors = list(zip(job["priors"].values(), sizes, strict=True))
        for prior, _ in priors:
            only(prior, "distribution", "mean", "sd", "correlation", "labels", "units")
        self.mean, self.sd = (
            np.concatenate([problem.vector(prior[key], size) for prior, size in priors])
            for key in ("mean", "sd")
        )
        self.factors = [
            [problem.correlation(f) for f in p.get("correlation", [])] for p, _ in priors
        ]
        ends = np.cumsum(sizes)
        self.slices = [slice(end - size, end) for end, size in zip(ends, sizes, strict=True)]
        self.weights = np.zeros((0, self.n))
        for total in job.get("totals", {}).values():
            given = {k: np.atleast_2d(problem.array(w)) for k, w in total["weights"].items()}
            rows = np.zeros((len(next(iter(given.values()))), self.n))
            for name, columns in zip(job["priors"], self.slices, strict=True):
                rows[:, columns] = given.get(name, 0)
            self.weights = np.vstack([self.weights, rows])

    def blocks(self) -> Iterator[tuple[slice, Any]]:
        """Dense blocks of rows of H."""
        start = 0
        for parts in zip(*self.parts, strict=True):
            for first in range(0, parts[0].shape[0], _BLOCK_ROWS):
                pieces = [_dense(part[first : first + _BLOCK_ROWS]) for part in parts]
                block = pieces[0] if len(pieces) == 1 else np.hstack(pieces)
                yield slice(start, start + len(block)), block
                start += len(block)

    def matrix(self) -> Any:
        if self.m * self.n > 4e8:
            raise Unsupported(f"copies of a dense {self.m:,} × {self.n:,} matrix")
        if len(self.parts) == len(self.parts[0]) == 1:
            return np.asarray(_dense(self.parts[0][0]), dtype=float)
        return np.vstack([block for _, block in self.blocks()], dtype=float)

    def covariance(self) -> Any:
        blocks = [
            reduce(np.kron, factors) if factors else np.eye(columns.stop - columns.start)
            for factors, columns in zip(self.factors, self.slices, strict=True)
        ]
        return la.block_diag(*blocks) * np.outer(self.sd, self.sd)

    def times_prior(self, rows: Any) -> Any:
        """rows · B, by B's factors."""
        product = rows * self.sd
        for factors, columns in zip(self.factors, self.slices, strict=True):
            if factors:
                block = product[:, columns].reshape(-1, len(factors[-1])) @ factors[-1]
                if len(factors) > 1:
                    slow = reduce(np.kron, factors[:-1])
                    block = slow @ block.reshape(len(rows), len(slow), -1)
                product[:, columns] = block.reshape(len(rows), columns.stop - columns.start)
        return product * self.sd

    def answer(
        self, mean: Any, variance: Any, of_totals: Any, early: float | None = None
    ) -> Answer:
        return np.r_[mean, self.weights @ mean], np.sqrt(np.r_[variance, of_totals]), early

    def answer_from(self, mean: Any, covariance: Any) -> Answer:
        totals = (self.weights @ covariance * self.weights).sum(axis=1)
        return self.answer(mean, np.diag(covariance), totals)


def _dense(matrix: Any) -> Any:
    return matrix.toarray() if scipy.sparse.issparse(matrix) else matrix


def _squares(matrix: Any) -> Any:
    return np.einsum("ij,ij->j", matrix, matrix)


def careful(g: Gaussian) -> Answer:
    if len(g.parts) == 1 and len(g.factors[0]) == 2 and scipy.sparse.issparse(g.parts[0][0]):
        return _kronecker(g)
    return _state_space(g) if g.m >= g.n and not any(g.factors) else _observation_space(g)


def _state_space(g: Gaussian) -> Answer:
    """Syrk over whitened blocks, Cholesky, and the factor's inverse for the marginal sds."""
    normal, right = np.zeros((g.n, g.n), order="F"), np.zeros(g.n)
    buffer = np.empty((_BLOCK_ROWS, g.n))
    for rows, block in g.blocks():
        white = np.multiply(block, 1 / g.error[rows, None], out=buffer[: len(block)])
        la.blas.dsyrk(1.0, white.T, beta=1.0, c=normal, lower=True, overwrite_c=True)
        # All of it on SciPy's BLAS: NumPy's is a second copy, whose idle threads spin.
        residual = g.y[rows] / g.error[rows] - la.blas.dgemv(1.0, white.T, g.mean, trans=1)
        right += la.blas.dgemv(1.0, white.T, residual)
    normal[np.diag_indices(g.n)] += g.sd**-2
    factor = la.cholesky(normal, lower=True, overwrite_a=True, check_finite=False)
    mean = g.mean + la.cho_solve((factor, True), right, check_finite=False)
    inverse, _ = la.lapack.dtrtri(factor, lower=True, overwrite_c=True)
    return g.answer(mean, _squares(inverse), _squares(inverse @ g.weights.T))


def _observation_space(g: Gaussian) -> Answer:
    h = g.matrix()
    hb = g.times_prior(h)
    factor = la.cholesky(hb @ h.T + np.diag(g.error**2), lower=True, check_finite=False)
    gain = la.solve_triangular(factor, hb, lower=True, check_finite=False)
    mean = g.mean + la.solve_triangular(factor, g.y - h @ g.mean, lower=True) @ gain
    totals = (g.times_prior(g.weights) * g.weights).sum(axis=1) - _squares(gain @ g.weights.T)
    return g.answer(mean, g.sd**2 - _squares(gain), totals)


def _kronecker(g: Gaussian) -> Answer:
    """B = time ⊗ space, and a row of H is a band of a few steps: neither is multiplied out."""
    h, (temporal, spatial) = g.parts[0][0], g.factors[0]
    steps, cells = len(temporal), len(spatial)
    first = h.indices[h.indptr[:-1]] // cells
    width = int((h.indices[h.indptr[1:] - 1] // cells - first).max()) + 1
    first = np.minimum(first, steps - width)
    band = np.zeros((g.m, width * cells))
    for row, (start, end) in enumerate(pairwise(h.indptr)):
        columns = h.indices[start:end]
        band[row, columns - first[row] * cells] = h.data[start:end] * g.sd[columns]
    smoothed = (band.reshape(-1, cells) @ spatial).reshape(g.m, width, cells)

    edges = np.r_[0, np.flatnonzero(np.diff(first)) + 1, g.m]
    groups = [(slice(a, b), first[a]) for a, b in pairwise(edges)]
    seeing = [slice(*np.searchsorted(first, [t - width + 1, t + 1])) for t in range(steps)]

    def tile(of: Any, step: int) -> Any:
        rows = np.arange(g.m)[seeing[step]]
        return of.reshape(g.m, width, cells)[rows, step - first[rows]]

    # The lower triangle only, in one large product for each step.
    system = np.diag(g.error**2)
    for step, rows in enumerate(seeing):
        mixing = temporal[first[rows.start :, None, None] + np.arange(width), step]
        system[rows.start :, rows] += (mixing @ smoothed[rows.start :])[:, 0] @ tile(band, step).T
    factor = la.cholesky(system.T, overwrite_a=True, check_finite=False).T

    def times_h(vectors: Any) -> Any:
        scaled = vectors / g.sd
        return np.vstack(
            [band[r] @ scaled[:, s * cells : (s + width) * cells].T for r, s in groups]
        )

    pull = la.cho_solve((factor.T, False), g.y - times_h(g.mean[None])[:, 0], check_finite=False)
    back = np.zeros(g.n)
    for rows, s in groups:
        back[s * cells : (s + width) * cells] += pull[rows] @ band[rows]
    mean = g.mean + g.times_prior(back[None] / g.sd)[0]
    spread = g.times_prior(g.weights)
    seen = la.solve_triangular(factor, times_h(spread), lower=True, check_finite=False)
    totals = (spread * g.weights).sum(axis=1) - _squares(seen)
    early = time.perf_counter()

    # The diagonal of (H·B)ᵀ·P·(H·B) by pairs of steps, from the lower half of P, the inverse.
    half = la.lapack.dpotri(factor.T, overwrite_c=True)[0].T
    half[np.diag_indices(g.m)] /= 2
    tiles = [tile(smoothed, step) for step in range(steps)]
    explained, pairs = np.zeros((2, steps, cells))
    for step, rows in enumerate(seeing):
        product = half[rows.start :, rows] @ tiles[step]
        for other, others in enumerate(seeing):
            part = product[max(0, others.start - rows.start) : max(0, others.stop - rows.start)]
            pairs[other] = np.einsum(
                "ij,ij->j", tiles[other][len(tiles[other]) - len(part) :], part
            )
        explained += 2 * temporal[:, step, None] * (temporal @ pairs)
    return g.answer(mean, g.sd**2 * (1 - explained.ravel()), totals, early)


def textbook(g: Gaussian) -> Answer:
    """Explicit inverses, as IMI takes them."""
    h = g.matrix()
    weighted = h.T / g.error**2
    covariance = np.linalg.inv(weighted @ h + np.linalg.inv(g.covariance()))
    return g.answer_from(g.mean + covariance @ (weighted @ (g.y - h @ g.mean)), covariance)


def with_fips(g: Gaussian) -> Answer:
    from fips.estimators import BayesianSolver

    if g.m > _MOST_DENSE_ROWS:
        raise Unsupported(f"a dense {g.m:,} × {g.m:,} matrix")
    solver = BayesianSolver(g.y, g.mean, g.matrix(), g.covariance(), np.diag(g.error**2))
    return g.answer_from(solver.x_hat, solver.S_hat)


SOLVERS: dict[str, Callable[[Gaussian], Answer]] = {
    "scipy": careful,
    "textbook": textbook,
    "fips": with_fips,
}


def timed(peer: str, problem: Problem) -> dict[str, Any]:
    """The better of two runs, unless the first takes long."""
    if peer == "fips":
        import fips.estimators  # noqa: F401 (importing it is not solving)
    runs: list[dict[str, Any]] = []
    while len(runs) < 2 and sum(run["seconds"] for run in runs) < 5:
        start = time.perf_counter()
        mean, sd, early = SOLVERS[peer](Gaussian(problem))
        runs.append({"seconds": time.perf_counter() - start, "mean": mean, "sd": sd})
        if early:
            runs[-1]["secondsWithoutSds"] = early - start
    return min(runs, key=lambda run: run["seconds"])
