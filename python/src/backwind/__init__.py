"""Client for Backwind, a service for atmospheric emissions inversion."""

from backwind.client import Client
from backwind.diagnostics import Diagnostics, Finding
from backwind.distributions import (
    Beta,
    Categorical,
    Cauchy,
    Distribution,
    Exponential,
    Flat,
    Gamma,
    InverseGamma,
    LogNormal,
    Normal,
    StudentT,
    Uniform,
)
from backwind.ensemble import Ensemble
from backwind.errors import (
    BackwindError,
    Fault,
    JobCancelled,
    JobError,
    JobFailed,
    RequestError,
    Unconverged,
    Unreachable,
)
from backwind.estimates import Estimate, Estimates
from backwind.footprints import Transport, from_footprints
from backwind.job import Job
from backwind.result import Result
from backwind.rhime import from_rhime

__all__ = [
    "BackwindError",
    "Beta",
    "Categorical",
    "Cauchy",
    "Client",
    "Diagnostics",
    "Distribution",
    "Ensemble",
    "Estimate",
    "Estimates",
    "Exponential",
    "Fault",
    "Finding",
    "Flat",
    "Gamma",
    "InverseGamma",
    "Job",
    "JobCancelled",
    "JobError",
    "JobFailed",
    "LogNormal",
    "Normal",
    "RequestError",
    "Result",
    "StudentT",
    "Transport",
    "Unconverged",
    "Uniform",
    "Unreachable",
    "from_footprints",
    "from_rhime",
]
