"""Units of footprints and fluxes, as their files spell them."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

# g/mol, from the standard atomic weights.
_MOLAR_MASSES = {
    "ch4": 16.043,
    "co2": 44.009,
    "n2o": 44.013,
    "co": 28.010,
    "c2h6": 30.070,
    "sf6": 146.055,
    "nf3": 71.002,
    "cf4": 88.004,
    "cfc11": 137.368,
    "cfc12": 120.913,
    "hcfc22": 86.468,
    "hfc23": 70.014,
    "hfc32": 52.023,
    "hfc125": 120.021,
    "hfc134a": 102.031,
    "hfc143a": 84.040,
}


def molar_mass_of(species: str | None, molar_mass: float | None) -> float:
    known = molar_mass or _MOLAR_MASSES.get(re.sub(r"[-_ ]", "", species or "").lower())
    if known is None:
        raise ValueError(f"give molar_mass in g/mol, or a species among {', '.join(_MOLAR_MASSES)}")
    return known


def factor(name: str, units: str | None, wanted: str, molar_mass: float | None = None) -> float:
    """What takes values in `units` to `wanted`. With a molar mass, masses become moles."""
    if not units:
        raise ValueError(f"{name} has no units: set its attrs['units'], such as {wanted!r}")
    try:
        quantity = _parse(units)
        if molar_mass and "[mass]" in quantity.dimensionality:
            quantity = quantity / (molar_mass * _parse("g/mol"))
        return float((quantity / _parse(wanted)).m_as("dimensionless"))
    except Exception as error:  # Pint's parser raises errors of many unrelated types.
        raise ValueError(f"{name} is in {units!r}, which does not convert to {wanted!r}") from error


def _parse(units: str) -> Any:
    """Reads UDUNITS' spelling of powers (`m-2`, `m2`) too, and takes a year as 365 days."""
    text = re.sub(r"(?<=[A-Za-z])(?<!\de)(?<!\dE)(-?\d+)", r"**\1", units)
    text = re.sub(r"\b(yr|year|a|y)\b", "common_year", text)
    text = re.sub(r"\bppt\b", "(1e-12)", re.sub(r"\bppb\b", "(1e-9)", text))
    # A space multiplies, which Pint would bind more tightly than a slash before a bracket.
    text = re.sub(r"(?<=[\w)]) +(?=[\w(])", "*", text.strip())
    return _registry().Quantity(1.0) * _registry().parse_expression(text)


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
