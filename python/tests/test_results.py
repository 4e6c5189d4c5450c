"""What a result offers, against closed forms."""

from typing import Any

import arviz
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import backwind as bw
from linear import Linear

P = Linear()
LABELS = ["a", "b", "c", "d"]
SITES = np.array(["A", "B", "C"] * 10)


@pytest.fixture
def exact(client: bw.Client) -> bw.Result:
    total = {"weights": {"flux": np.ones(4)}, "units": "Tg/yr"}
    return client.invert(
        P.job(pd.DataFrame(P.h, columns=LABELS), site=SITES), totals={"all": total}
    )


@pytest.fixture
def sampled(client: bw.Client) -> bw.Result:
    return client.invert(P.job(), priors={"flux": bw.LogNormal(1, 0.5)}, sampling={"seed": 1})


def test_tables_and_arrays(exact: bw.Result) -> None:
    mean, covariance = P.posterior()
    total = exact.summary().loc["all"].iloc[0]
    assert_allclose([total["mean"], total["sd"] ** 2], [mean.sum(), covariance.sum()])
    assert (total["units"], total["kind"], total["prior_mean"]) == ("Tg/yr", "total", 4)
    assert_allclose(exact.covariance("flux").loc["a", "c"], covariance[0, 2])
    assert_allclose(exact.fit()["posterior"], P.h @ mean)
    assert exact.arrays()["averagingKernel"] == (4, 4)
    dataset = exact.to_xarray()
    assert_allclose(dataset["flux_mean"].sel(flux_label="b"), mean[1])
    assert dataset["all_mean"].attrs["units"] == "Tg/yr"
    assert "Tg/yr" in repr(exact)


def test_arviz_sees_the_same_chains(sampled: bw.Result) -> None:
    data = sampled.to_arviz()
    assert data.posterior.sizes["chain"] == sampled.statistics["chains"]
    ess = np.minimum(*(arviz.ess(data, method=m)["flux"].values for m in ("bulk", "tail")))
    assert_allclose(sampled.summary("flux")["ess"], ess, rtol=0.01)


def test_queries(client: bw.Client, exact: bw.Result) -> None:
    mean, covariance = P.posterior()
    weights = np.random.default_rng(1).normal(size=4)
    answer = exact.query(totals={"t": {"weights": {"flux": weights}}}, quantities={"q": "2 * all"})
    assert_allclose(answer["t"].sd ** 2, weights @ covariance @ weights)
    assert_allclose(answer["q"].mean, 2 * mean.sum())
    other = client.invert(exact.job.document())
    both = client.query({"a": exact, "b": other}, correlation=0, quantities={"s": "a.all + b.all"})
    assert_allclose(both["s"].sd ** 2, 2 * covariance.sum())


def test_diagnostics_match_refits(exact: bw.Result) -> None:
    diagnostics = exact.diagnostics()
    without = diagnostics.without_site.loc["all", "B"].iloc[0]
    assert_allclose(without["mean"], P.posterior(SITES != "B")[0].sum())
    assert without["method"] == "exact"
    residual = (P.y - P.h @ P.posterior()[0])[SITES == "A"]
    assert_allclose(diagnostics.sites.loc["A", "posterior_rmse"], np.sqrt(np.mean(residual**2)))
    assert_allclose(diagnostics.totals["uncertainty_reduction"], 1 - exact["all"].sd)
    assert diagnostics.leave_one_out and diagnostics.leave_one_out["rows"] == 30


def test_a_network_design_rates_a_candidate_site(client: bw.Client) -> None:
    rows = {"sd": 0.3, "site": SITES, "use": SITES != "C"}
    design = client.invert(P.job(), observations=rows, totals={"all": {"weights": {"flux": 1}}})
    added = design.diagnostics().with_site.loc["all", "C"]
    assert_allclose(added["sd"] ** 2, P.posterior()[1].sum())


def test_findings(client: bw.Client) -> None:
    result = client.invert(Linear(rows=200).job(sd=0.05))
    finding = next(each for each in result.findings if each.kind == "errorsTooSmall")
    assert finding.evidence and isinstance(finding.subjects, list)
    assert finding.remedy in repr(result)


def test_two_periods_in_turn_equal_both_at_once(client: bw.Client) -> None:
    h = pd.DataFrame(P.h, columns=LABELS)
    first = client.invert(P.job(h[:15], P.y[:15]))
    later = P.job(h[15:][LABELS[::-1]], P.y[15:])
    second = client.invert(later, priors={"flux": first.as_prior("flux")})
    mean, covariance = P.posterior()
    assert_allclose(second.summary("flux").loc["flux"].loc[LABELS, "mean"], mean)
    assert_allclose(second.covariance("flux").loc[LABELS, LABELS], covariance)


@pytest.mark.parametrize("fixture", ["exact", "sampled"])
def test_inflating_keeps_means_and_correlations(
    client: bw.Client, request: Any, fixture: str
) -> None:
    before: bw.Result = request.getfixturevalue(fixture)
    prior = before.as_prior("flux", inflate=1.5)
    assert isinstance(prior, bw.Normal if fixture == "exact" else bw.LogNormal)
    total = {"all": {"weights": {"flux": 1}}}
    after = client.invert(P.job(), priors={"flux": prior}, totals=total, sampling={"seed": 1})
    assert_allclose(after.summary("flux")["prior_mean"], before["flux"].mean)
    assert_allclose(after.summary("flux")["prior_sd"], 1.5 * before["flux"].sd)
    # A lognormal only approximates the posterior. Without correlations the sd would be 50% more.
    expected = 1.5 * np.sqrt(before.covariance("flux").to_numpy().sum())
    assert_allclose(after.summary("all")["prior_sd"], expected, rtol=0.15)


def test_a_cell_with_no_emissions_carries_over(client: bw.Client) -> None:
    inventory = np.array([1, 0, 1, 1])
    priors = {"flux": bw.LogNormal(inventory, inventory / 2)}
    before = client.invert(P.job(), priors=priors, sampling={"seed": 1})
    after = client.invert(P.job(), priors={"flux": before.as_prior("flux")}, sampling={"seed": 1})
    assert_allclose(after.summary("flux")["prior_sd"], before["flux"].sd)
    assert after["flux"].mean[1] == 0
