package org.backwind.results.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import org.backwind.arrays.DataArray;
import org.backwind.formats.ArrayFile;
import org.backwind.formats.Samples;
import org.backwind.formats.netcdf.Group;
import org.backwind.inference.Engines;
import org.backwind.inference.Monitor;
import org.backwind.inference.Posterior;
import org.backwind.inference.summary.Summary;
import org.backwind.job.Job;
import org.backwind.job.TestJobs;
import org.backwind.linalg.Workspace;
import org.backwind.results.export.FluxMaps.View;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/**
 * Two sectors, each N(1, 1), whose sum is observed as 5 ± 1. Their posterior has means 2, variances
 * 2/3 and covariance −1/3. A flux of 1 in a cell is 1 kg/yr.
 */
class ExportsTest extends Samples {
  private static final String JOB =
      """
      {sensitivity: {a: [[1], [1]], b: [[1], [0]]},
       observations: {values: [1905, 1900], sd: 1, use: [true, false], offset: 1900, units: 'ppb',
                      site: ['TAC', 'MHD'], time: ['2019-01-01T12:00', '2019-01-03T00:00']},
       priors: {a: {distribution: 'normal', mean: 1, sd: 1, labels: ['=cmd()']},
                b: {distribution: 'normal', mean: 1, sd: 1}},
       sampling: {seed: 1, targetEss: 4000}, engine: '%s',
       grid: {lat: [50], lon: [0, 1, 2], area: %s, molarMass: 1000,
              countries: {mask: [[0, 1, 1]], labels: ['GBR', 'Éire']},
              sites: {TAC: {lat: 52.5, lon: 1.1}},
              fields: {a: {priorFlux: [[1, 3, 0]], sector: 'Waste water'},
                       b: {priorFlux: [[1, -1, 0]], sector: 'total'}}}}""";
  private static final double[] POSTERIOR_SD = {Math.sqrt(2 / 3.0), Math.sqrt(26 / 3.0), 0};
  private static final double[] COVARIANCE = {2 / 3.0, 2 / 3.0, 2 / 3.0, 26 / 3.0};

  private final Workspace workspace = Workspace.open();

  @AfterEach
  void freeMatrices() {
    workspace.close();
  }

  private static Outcome solve(String json) {
    Job job = TestJobs.read(json);
    Posterior posterior = Engines.solve(job.model(), job.engine(), job.sampling(), Monitor.NONE);
    Summary summary = Summary.of(posterior, job.sampling().seed(), job.truth());
    return new Outcome(job, posterior, JsonMapper.shared().valueToTree(summary));
  }

  private static Outcome sectors(String engine) {
    return solve(JOB.formatted(engine, 1.0 / (365 * 86_400)));
  }

  private ArrayFile written(Group file) throws IOException {
    var out = new ByteArrayOutputStream();
    file.writeTo(out);
    return open(out.toByteArray());
  }

  private static void assertValues(DataArray array, double precision, double... expected) {
    double scale = Arrays.stream(expected).map(Math::abs).max().orElseThrow();
    assertThat(array.numbers()).containsExactly(expected, within(precision * scale));
  }

  @Test
  void resultHoldsSummariesMapsAndDraws() throws IOException {
    ArrayFile file = written(ResultNetcdf.of(sectors("analytic")));
    DataArray totals = file.array("countries_mean");
    assertValues(totals, 1e-12, 4, 4);
    assertThat(totals.units()).isEqualTo("kg/yr");
    assertThat(Objects.requireNonNull(totals.coordinate(0)).texts()).containsExactly("GBR", "Éire");
    assertValues(file.array("countries_covariance"), 1e-12, COVARIANCE);
    assertValues(file.array("map_prior"), 1e-12, 2, 2, 0);
    assertValues(file.array("map_prior_sd"), 1e-12, Math.sqrt(2), Math.sqrt(10), 0);
    assertValues(file.array("map_posterior_sd"), 1e-12, POSTERIOR_SD);
    assertValues(file.array("sector_map_posterior"), 1e-12, 2, 6, 0, 2, -2, 0);
    assertThat(file.array("map_uncertainty_reduction").numbers()[0])
        .isCloseTo(1 - Math.sqrt(1 / 3.0), within(1e-12));
    assertValues(file.array("fit_posterior"), 1e-12, 1904, 1902);
    assertThat(file.array("time").texts())
        .containsExactly("2019-01-01T12:00:00Z", "2019-01-03T00:00:00Z");
    DataArray draws = file.array("posterior/countries");
    assertThat(draws.dimensions()).containsExactly("chain", "draw", "countries_label");
    double sum = file.array("posterior/a").numbers()[7] + file.array("posterior/b").numbers()[7];
    assertThat(draws.numbers()[2 * 7]).isCloseTo(sum, within(1e-12));
  }

  @Test
  void sampledMapsHoldTheCorrelationOfSectors() {
    Outcome outcome = sectors("mcmc");
    double[] sd =
        new FluxMaps(outcome.grid(), outcome)
            .map(View.POSTERIOR_SD, outcome.grid().periods().get(0), null);
    // A cell that is a whole country has that country's sd, which comes from the same draws.
    assertThat(sd[0])
        .isCloseTo(outcome.result().at("/totals/countries/sd/0").doubleValue(), within(1e-9));
    assertThat(sd[1])
        .isCloseTo(outcome.result().at("/totals/countries/sd/1").doubleValue(), within(1e-9));
  }

  @Test
  void parisFluxFileCoversTheObservedDays() throws IOException {
    ArrayFile file = written(new ParisFlux(sectors("analytic")).build());
    assertThat(file.array("time").texts()).containsExactly("2019-01-02T12:00:00Z");
    assertThat(file.array("time_bnds").texts())
        .containsExactly("2019-01-01T00:00:00Z", "2019-01-04T00:00:00Z");
    assertThat(file.array("sector").texts()).containsExactly("wastewater", "totalsector");
    assertValues(file.array("stdev_flux_total_posterior"), 1e-7, POSTERIOR_SD);
    assertValues(file.array("flux_total_prior_country"), 1e-12, 2, 2);
    assertValues(file.array("flux_wastewater_posterior_country"), 1e-12, 2, 6);
    assertValues(file.array("covariance_flux_total_posterior_country"), 1e-12, COVARIANCE);
    assertValues(file.array("country_fraction"), 0, 1, 0, 0, 0, 1, 1);
  }

  @Test
  void parisConcentrationsAreMoleFractionsAtMidInterval() throws IOException {
    ArrayFile file =
        written(new ParisConcentration(sectors("analytic")).build(Duration.ofHours(4)));
    assertThat(file.array("time").texts())
        .containsExactly("2019-01-01T14:00:00Z", "2019-01-03T02:00:00Z");
    assertThat(file.array("platform").texts()).containsExactly("MHD", "TAC");
    assertValues(file.array("number_of_identifier"), 0, 1, 0);
    assertValues(file.array("assimilation_flag"), 0, 1, 0);
    assertThat(file.array("latitude").numbers()).isEqualTo(new double[] {52.5, Double.NaN});
    assertValues(file.array("mf_observed"), 1e-12, 1905e-9, 1900e-9);
    assertValues(file.array("mf_prior"), 1e-12, 1902e-9, 1901e-9);
    assertValues(file.array("mf_bc_posterior"), 1e-12, 1900e-9, 1900e-9);
    assertValues(file.array("mf_wastewater_posterior"), 1e-12, 2e-9, 2e-9);
    assertValues(file.array("stdev_mf_total"), 1e-12, 1e-9, 1e-9);
  }

  @Test
  void tableKeepsLabelsAsText() throws IOException {
    var out = new ByteArrayOutputStream();
    ResultTable.write(sectors("analytic").result(), out);
    assertThat(out.toString(UTF_8)).startsWith("\ufeffkind,name,label,units,mean,sd,mode,q0.025,");
    ArrayFile table = open(out.toByteArray());
    assertThat(table.array("label").texts()).startsWith("'=cmd()", "0", "GBR", "Éire");
    assertThat(table.array("q0.5").numbers())
        .containsExactly(new double[] {2, 2, 4, 4, 2, 6, 2, -2}, within(1e-12));
  }

  @Test
  void aJobOfPriorsAloneHasAResultFileButNoParisFiles() throws IOException {
    Outcome outcome = solve("{priors: {chain: {distribution: 'normal', mean: 3, sd: 1}}}");
    ArrayFile file = written(ResultNetcdf.of(outcome));
    assertValues(file.array("chain_mean"), 1e-12, 3);
    assertThat(file.array("posterior/chain_2").dimensions()).containsExactly("chain", "draw");
    assertThatThrownBy(() -> new ParisFlux(outcome))
        .isInstanceOf(MissingInput.class)
        .hasMessageContaining("grid");
  }
}
