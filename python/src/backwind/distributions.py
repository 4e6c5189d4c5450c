"""Priors. Each parameter is a number, an array, or a string: a variable or an expression."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any, ClassVar, TypeAlias

Parameter: TypeAlias = Any
Correlation: TypeAlias = Sequence[Mapping[str, Any]]


def camel_case(name: str) -> str:
    """The API's spelling of a field: `log_mean` is `logMean`."""
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


@dataclass(frozen=True, eq=False, kw_only=True)
class Distribution:
    """What every prior takes.

    `per` gives an element to each combination of these keys among the observations, such as
    `["site", "month"]`. `size` is the length where nothing else gives it.
    """

    family: ClassVar[str]

    per: Sequence[str] | str | None = None
    size: int | None = None
    labels: Parameter = None
    units: str | None = None

    def document(self) -> dict[str, Any]:
        """The entry of a job's `priors`."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        if isinstance(self.per, str):
            values["per"] = [self.per]
        given = {camel_case(name): value for name, value in values.items() if value is not None}
        return {"distribution": self.family, **given}


@dataclass(frozen=True, eq=False, kw_only=True)
class _Truncatable(Distribution):
    """`lower` and `upper` truncate it. The other parameters are those before truncation."""

    lower: Parameter = None
    upper: Parameter = None


@dataclass(frozen=True, eq=False)
class Flat(_Truncatable):
    """No prior knowledge. With known errors this gives the maximum-likelihood estimate."""

    family = "flat"


@dataclass(frozen=True, eq=False)
class Normal(_Truncatable):
    """Takes `sd`, with or without the Kronecker factors of a `correlation`, or `covariance`."""

    family = "normal"
    mean: Parameter
    sd: Parameter = None
    _: KW_ONLY
    correlation: Correlation | None = None
    covariance: Parameter = None


@dataclass(frozen=True, eq=False)
class LogNormal(_Truncatable):
    """Takes the `mean` and `sd` of the variable itself, or of its log.

    `correlation` is that of the logs.
    """

    family = "lognormal"
    mean: Parameter = None
    sd: Parameter = None
    _: KW_ONLY
    log_mean: Parameter = None
    log_sd: Parameter = None
    correlation: Correlation | None = None


@dataclass(frozen=True, eq=False)
class Uniform(Distribution):
    """Even between two bounds."""

    family = "uniform"
    lower: Parameter
    upper: Parameter


@dataclass(frozen=True, eq=False)
class Exponential(_Truncatable):
    """Density ∝ exp(−x / mean)."""

    family = "exponential"
    mean: Parameter


@dataclass(frozen=True, eq=False)
class Gamma(_Truncatable):
    """Density ∝ x^(shape − 1) exp(−rate · x)."""

    family = "gamma"
    shape: Parameter
    rate: Parameter


@dataclass(frozen=True, eq=False)
class InverseGamma(_Truncatable):
    """Density ∝ x^(−shape − 1) exp(−scale / x)."""

    family = "inverseGamma"
    shape: Parameter
    scale: Parameter


@dataclass(frozen=True, eq=False)
class Beta(_Truncatable):
    """Density ∝ x^(alpha − 1) (1 − x)^(beta − 1)."""

    family = "beta"
    alpha: Parameter
    beta: Parameter


@dataclass(frozen=True, eq=False)
class StudentT(_Truncatable):
    """A normal with heavy tails."""

    family = "studentT"
    location: Parameter
    scale: Parameter
    degrees_of_freedom: Parameter


@dataclass(frozen=True, eq=False)
class Cauchy(_Truncatable):
    """A Student t with one degree of freedom."""

    family = "cauchy"
    location: Parameter
    scale: Parameter


@dataclass(frozen=True, eq=False)
class Categorical(Distribution):
    """Takes the values 0, 1, … with these probabilities."""

    family = "categorical"
    probabilities: Parameter
