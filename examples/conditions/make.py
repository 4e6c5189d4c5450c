"""Simulate the data of the worked examples from known sources.

Run it with NumPy installed to write the CSV files again.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

HERE = Path(__file__).parent
RNG = np.random.default_rng(5)


def plumes(wind: Array, bearings: list[float], strengths: list[float]) -> Array:
    """Ppb at a tower for 1 t/h from each source, which it sees when the wind is from there."""
    alignment = np.cos(wind[:, None] - np.radians(bearings))
    dilution = RNG.lognormal(0, 0.3, (wind.size, 1))
    seen: Array = np.array(strengths) * np.exp(5 * (alignment - 1)) * dilution
    return seen.round(2)


def save(name: str, header: str, rows: list[str]) -> None:
    (HERE / name).write_text("\n".join([header, *rows]) + "\n")


def save_matrix(name: str, header: str, matrix: Array) -> None:
    np.savetxt(HERE / name, matrix, fmt="%g", delimiter=",", header=header, comments="")


def one_tower() -> None:
    """The landfill and the farms lie in almost one direction, and the port is hardly seen."""
    truth = np.array([1.5, 3.0, 4.0, 1.0])
    sensitivity = plumes(RNG.uniform(0, 2 * np.pi, 120), [250, 254, 100, 10], [8, 8, 6, 0.3])
    values = sensitivity @ truth + RNG.normal(0, 4, 120)
    save_matrix("sensitivity.csv", "landfill,farms,city,port", sensitivity)
    save("tower.csv", "site,ch4", [f"Tower,{value:.1f}" for value in values])


def two_gases() -> None:
    """Fossil and biogenic sources share six cells, and only the fossil ones emit ethane."""
    fossil = np.array([3.0, 1.0, 2.5, 0.8, 1.2, 3.5])
    biogenic = np.array([1.0, 3.0, 2.0, 2.5, 2.8, 1.0])
    ratio = np.repeat([0.045, 0.09], 3)
    seen = plumes(RNG.uniform(0, 2 * np.pi, 300), [300, 0, 60, 120, 180, 240], [7] * 6)
    methane = seen @ (fossil + biogenic) + RNG.normal(0, 4, 300)
    ethane = seen @ (fossil * ratio) + RNG.normal(0, 0.1, 300)
    np.savetxt(
        HERE / "two-gases-sensitivity.csv", np.kron(np.eye(2), seen), fmt="%g", delimiter=","
    )
    rows = [f"Tower CH4,{value:.1f},4" for value in methane]
    rows += [f"Tower C2H6,{value:.2f},0.1" for value in ethane]
    save("two-gases.csv", "site,value,sd", rows)


one_tower()
two_gases()
