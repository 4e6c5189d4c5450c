"""Every kind of array and prior reaches the server as it was meant."""

from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pint
import pytest
import scipy.sparse
import scipy.stats as st
import xarray as xr
from numpy.testing import assert_allclose

import backwind as bw
from linear import Linear

P = Linear()
REGIONS = ["north", "=south", "Île de France", "a/b"]
TIMES = pd.date_range("2020-01-31", periods=30, freq="2h")
SHUFFLE = np.random.default_rng(1).permutation(30)


@pytest.mark.parametrize(
    "convert",
    [
        np.asarray,
        np.asfortranarray,
        np.ndarray.tolist,
        lambda h: h.astype(">f8"),
        lambda h: h.astype(object),
        scipy.sparse.csc_matrix,
        scipy.sparse.lil_array,
        pd.DataFrame,
        lambda h: pd.DataFrame(h).astype("Float64"),
        xr.DataArray,
    ],
)
def test_matrix_types(client: bw.Client, convert: Callable[[Any], Any]) -> None:
    P.check(client.invert(P.job(convert(P.h))))


def test_xarray_is_oriented_aligned_and_converted(client: bw.Client) -> None:
    h = xr.DataArray(P.h.T / 1000, {"region": REGIONS, "time": TIMES}, attrs={"units": "ppm"})
    h.encoding = {"dtype": "int16", "scale_factor": 0.1}
    y = xr.DataArray(P.y, {"time": TIMES}, attrs={"units": "ppb"})[SHUFFLE]
    result = client.invert(P.job(h, y, time=y["time"]))
    P.check(result)
    assert result["flux"].labels == REGIONS


def test_pandas_is_aligned_by_label(client: bw.Client) -> None:
    index = pd.MultiIndex.from_arrays([["A", "B"] * 15, TIMES], names=["site", "time"])
    h, y = pd.DataFrame(P.h, index, REGIONS), pd.Series(P.y, index).iloc[SHUFFLE]
    weights = pd.Series([0, 0, 0, 1], REGIONS[::-1])
    result = client.invert(P.job(h, y), totals={"north": {"weights": {"flux": weights}}})
    P.check(result)
    assert_allclose(result["north"].mean, P.posterior()[0][0])


def test_labels_that_do_not_match_are_refused(client: bw.Client) -> None:
    with pytest.raises(bw.RequestError, match="cannot be paired"):
        client.invert(P.job(pd.DataFrame(P.h), pd.Series(P.y, range(5, 35))))


def test_pint_quantities_keep_their_units(client: bw.Client) -> None:
    grams = pint.Quantity(1000 * P.y, "g")
    P.check(client.invert(P.job(y=grams, units="kg")))


def test_columns_of_a_table(client: bw.Client) -> None:
    table = pd.DataFrame({"y": P.y, "site": pd.Categorical(["B", "A"] * 15), "use": P.y < 2})
    table["time"] = TIMES.tz_localize("UTC").tz_convert("Asia/Seoul")
    job = P.job(y=table["y"], site=table["site"], time=table["time"], use=table["use"])
    result = client.invert(job)
    P.check(result, P.y < 2)
    fit = result.fit()
    assert (fit["time"] == table["time"]).all()
    assert fit["site"].tolist() == table["site"].tolist()
    assert fit["used"].tolist() == table["use"].tolist()


@pytest.mark.parametrize(
    "hide",
    [
        lambda y, gone: np.ma.array(y, mask=gone),
        lambda y, gone: pd.Series(y, dtype="Float64").mask(gone),
        lambda y, gone: np.where(gone, np.nan, y).tolist(),
    ],
)
def test_missing_values_leave_rows_out(client: bw.Client, hide: Callable[..., Any]) -> None:
    gone = np.arange(30) % 4 == 0
    P.check(client.invert(P.job(y=hide(P.y, gone))), ~gone)


def test_infinite_sd_and_numpy_scalars(client: bw.Client) -> None:
    job = P.job(sd=[np.inf] + [np.float64(0.3)] * 29, weight=np.int64(1))
    P.check(client.invert(job), slice(1, None))


def test_durations(client: bw.Client) -> None:
    job = P.job(time=TIMES.values, site="A")
    by_text, by_object = (
        client.invert(job, model_error={"sd": 0.2, "timescale": timescale})["flux"].sd
        for timescale in ("PT36H", timedelta(days=1.5))
    )
    assert_allclose(by_object, by_text)


def test_local_and_uploaded_files(client: bw.Client, tmp_path: Path) -> None:
    for folder, array in (("h", P.h), ("y", P.y)):
        (tmp_path / folder).mkdir()
        np.savetxt(tmp_path / folder / "same-name.csv", array, delimiter=",")
    h, y = tmp_path / "h/same-name.csv", tmp_path / "y/same-name.csv"
    P.check(client.invert(P.job(h, {"file": str(y)})))
    P.check(client.invert(P.job({"file": client.upload(h)})))


def test_what_cannot_be_sent_is_named(client: bw.Client) -> None:
    with pytest.raises(TypeError, match=r"observations\.sd is a set"):
        client.invert(P.job(sd={1, 2}))
    with pytest.raises(ValueError, match=r"observations\.site .* position 29"):
        client.invert(P.job(site=pd.Series(["A"] * 29 + [None])))


def test_every_distribution(client: bw.Client) -> None:
    cases = {
        "normal": (bw.Normal(1, 2, lower=0), st.truncnorm(-0.5, np.inf, 1, 2)),
        "lognormal": (bw.LogNormal(log_mean=1, log_sd=0.5), st.lognorm(0.5, scale=np.e)),
        "uniform": (bw.Uniform(2, 5), st.uniform(2, 3)),
        "flat": (bw.Flat(lower=-1, upper=0), st.uniform(-1, 1)),
        "exponential": (bw.Exponential(3), st.expon(scale=3)),
        "gamma": (bw.Gamma(3, 2), st.gamma(3, scale=0.5)),
        "inverseGamma": (bw.InverseGamma(5, 2), st.invgamma(5, scale=2)),
        "beta": (bw.Beta(2, 5), st.beta(2, 5)),
        "studentT": (bw.StudentT(1, 2, 7), st.t(7, 1, 2)),
        "cauchy": (bw.Cauchy(1, 2), st.cauchy(1, 2)),
    }
    priors = {f"x_{name}": prior for name, (prior, _) in cases.items()}
    result = client.invert(
        priors=priors | {"k": bw.Categorical([0.2, 0.8])}, sampling={"seed": 1, "target_ess": 1000}
    )
    # Five standard errors of a probability at an ESS of 1,000.
    for name, (_, exact) in cases.items():
        quantiles = result[f"x_{name}"].table()[["16%", "84%"]].iloc[0]
        assert_allclose(exact.cdf(quantiles), [0.16, 0.84], atol=0.058, err_msg=name)
    assert_allclose(result["k"].mean, 0.8, atol=0.064)
