package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.NumberArray;
import org.backwind.job.TestJobs;
import org.backwind.linalg.Dense;
import org.backwind.model.Model;

/** Seeded random arrays for a job, which its JSON names as {@code @name}. */
public final class RandomJob {
  private final Random random;
  private final Map<String, DataArray> arrays = new HashMap<>();

  /**
   * A flux of 3 × 4 elements, a boundary of 2, and rows at three sites in no order of time. Row 1
   * is missing and row 2 is not used.
   */
  public RandomJob(long seed, int rows) {
    random = new Random(new SplittableRandom(seed).nextLong());
    matrix("H", rows, 12);
    matrix("Hb", rows, 2);
    matrix("X", 12, 2);
    matrix("W", 3, 12);
    matrix("y", rows).numbers()[1] = Double.NaN;
    positive("sd", rows);
    positive("fluxSd", 12);
    positive("fluxMean", 12);
    positive("offset", rows);
    arrays.put("R", new NumberArray(Dense.flat(Dense.positiveDefinite(random, rows)), rows, rows));
    arrays.put("B", new NumberArray(Dense.flat(Dense.positiveDefinite(random, 12)), 12, 12));
  }

  public NumberArray matrix(String name, int... shape) {
    NumberArray array =
        new NumberArray(
            Dense.random(random, Arrays.stream(shape).reduce(1, (a, b) -> a * b)), shape);
    arrays.put(name, array);
    return array;
  }

  public void positive(String name, int size) {
    arrays.put(name, NumberArray.vector(random.doubles(size, 0.5, 2).toArray()));
  }

  public double[] values(String name) {
    return arrays.get(name).numbers();
  }

  public String oneOf(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** The fields that label the rows. */
  public String rowLabels() {
    int rows = values("y").length;
    return "site: %s, time: %s, use: %s"
        .formatted(
            IntStream.range(0, rows).mapToObj(i -> "'" + "ABC".charAt(i % 3) + "'").toList(),
            random
                .ints(rows, 0, 20)
                .mapToObj(hour -> "'2020-01-01T%02d:00:00'".formatted(hour))
                .toList(),
            IntStream.range(0, rows).mapToObj(i -> i != 2).toList());
  }

  /** A correlation in time and space for the flux. */
  public static String kronecker(String length) {
    return """
        correlation: [{kernel: 'matern32', length: 'P2D', time: ['2020-01-01', '2020-01-02', '2020-01-05']},
                      {kernel: 'exponential', length: %s, lat: [50, 51, 52, 50], lon: [0, 1, 0, 3]}]"""
        .formatted(length);
  }

  public Model model(String json) {
    return TestJobs.read(json.replaceAll("@(\\w+)", "{file: '$1'}"), arrays).model();
  }

  /** A Gaussian model with a random choice of every feature. */
  public Model gaussian() {
    return model(
        """
        {sensitivity: {%s: @H, boundary: @Hb},
         data: {X: @X, W: @W, shape: @fluxMean},
         priors: {flux: {distribution: 'normal', size: 12, mean: %s, %s},
                  boundary: {distribution: %s},
                  beta: {distribution: 'normal', size: 2, mean: 'level', sd: [1, 3]},
                  level: {distribution: 'normal', mean: 2, sd: 1},
                  bias: {distribution: 'normal', mean: 0, sd: 1, per: ['site']}},
         observations: {values: @y, %s, %s, offset: %s, weight: %s},
         %s
         totals: {regions: {weights: {flux: @W}}},
         quantities: {mixed: 'shape * (flux - mean(flux)) / 2 + level + flux - 1', single: 'flux[3] - flux[7]'},
         conditions: [%s]}"""
            .formatted(
                oneOf("flux", "flux", "mixed"),
                oneOf("@fluxMean", "'dot(X, beta)'", "'level * shape + 1'"),
                oneOf("sd: @fluxSd", "covariance: @B", "sd: @fluxSd, " + kronecker("150")),
                oneOf("'flat'", "'normal', mean: 1, sd: 5", "'normal', mean: 'level', sd: 0.5"),
                oneOf("sd: @sd", "sd: @sd", "covariance: @R"),
                rowLabels(),
                oneOf("0", "@offset", "'bias'"),
                oneOf("1", "0.3"),
                oneOf(
                    "",
                    "modelError: {sd: @offset, power: 1.5},",
                    "modelError: {sd: 2, timescale: 'PT6H'},"),
                oneOf(
                    "",
                    "",
                    "'sum(flux) == 3'",
                    "'2 ~ normal(dot(W, flux), 0.7)'",
                    "'regions == level', 'flux[0] == 2', '1 ~ normal(single, 0.1)'",
                    "'boundary[0] + boundary[1] == flux[2]', 'beta[0] == 2 * flux[1] + 1'")));
  }
}
