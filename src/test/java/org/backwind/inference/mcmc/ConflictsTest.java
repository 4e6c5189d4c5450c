package org.backwind.inference.mcmc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.backwind.inference.mcmc.Sampled.normal;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.statistics.distribution.NormalDistribution;
import org.junit.jupiter.api.Test;

/**
 * Modes about nine prior sds out, against quadrature. Each region has a row of its own, and the
 * first few are barely seen by one that holds a spike.
 */
class ConflictsTest {
  private static final int REGIONS = 100;
  private static final double WEAK = 0.001;
  private static final double SD = 0.138;
  private static final String LOGNORMAL =
      "flux: {distribution: 'lognormal', logMean: 0, logSd: 0.8}";

  /** The mode with both is found only from one of the others. */
  @Test
  void twoSpikesMakeFourModes() {
    double[] shares = {share(1.23), share(1.26)};
    assertThat(Arrays.stream(shares)).allMatch(share -> share > 0.1 && share < 0.9);
    sample(LOGNORMAL, 1.23, 1.26).hasMean("high", shares).hasMean("both", shares[0] * shares[1]);
  }

  @Test
  void aDoubtfulSpikeIsWeighedBeyondManyCertainOnes() {
    double[] spikes = new double[20];
    Arrays.setAll(spikes, k -> k == 0 ? 1.22 : 1.6);
    assertThat(share(1.6)).isGreaterThan(1 - 1e-9);
    Sampled sampled = sample(LOGNORMAL, spikes).hasMean("high", share(1.22));
    sampled.isAlways("count", spikes.length - 1);
  }

  /** Held where it suits the other regions, the spread would leave this mode under a millionth. */
  @Test
  void anInferredSpreadWidensToSuitASpike() {
    double spike = 1.08;
    double[] values = values(spike);
    double mass = 0;
    double high = 0;
    for (double spread = 0.4; spread < 2; spread += 0.02) {
      double others = 1;
      for (int k = 1; k < REGIONS; k++) {
        others *= evidence(values[k], 1, spread, -8);
      }
      mass += others * evidence(spike, WEAK, spread, -8);
      high += others * evidence(spike, WEAK, spread, Math.log(100));
    }
    assertThat(high / mass).isBetween(0.1, 0.9);
    String priors =
        """
        flux: {distribution: 'lognormal', logMean: 0, logSd: 'spread'},
        spread: {distribution: 'uniform', lower: 0.4, upper: 2}""";
    sample(priors, spike).hasMean("high", high / mass);
  }

  private static double share(double spike) {
    return evidence(spike, WEAK, 0.8, Math.log(100)) / evidence(spike, WEAK, 0.8, -8);
  }

  /** A row's likelihood, integrated over the log of its flux from a bound upwards. */
  private static double evidence(double value, double sensitivity, double logSd, double from) {
    int cells = 4000;
    double width = (9 - from) / cells;
    return IntStream.range(0, cells)
        .mapToDouble(k -> from + (k + 0.5) * width)
        .map(u -> width * normal(u, 0, logSd) * normal(value, sensitivity * Math.exp(u), SD))
        .sum();
  }

  /** The other rows see the quantiles of the prior. */
  private static double[] values(double... spikes) {
    NormalDistribution logs = NormalDistribution.of(0, 0.8);
    return IntStream.range(0, REGIONS)
        .mapToDouble(
            k ->
                k < spikes.length
                    ? spikes[k]
                    : Math.exp(logs.inverseCumulativeProbability((k + 0.5) / REGIONS)))
        .toArray();
  }

  private static Sampled sample(String priors, double... spikes) {
    double[][] sensitivity = new double[REGIONS][REGIONS];
    IntStream.range(0, REGIONS).forEach(k -> sensitivity[k][k] = k < spikes.length ? WEAK : 1);
    return Sampled.of(
        """
        {priors: {%s}, sensitivity: {flux: %s}, observations: {values: %s, sd: %s},
         quantities: {high: 'where(flux > 100, 1, 0)',
                      both: 'where(flux[0] > 100, 1, 0) * where(flux[1] > 100, 1, 0)',
                      count: 'sum(where(flux > 100, 1, 0)) - where(flux[0] > 100, 1, 0)'}}"""
            .formatted(
                priors, Arrays.deepToString(sensitivity), Arrays.toString(values(spikes)), SD));
  }
}
