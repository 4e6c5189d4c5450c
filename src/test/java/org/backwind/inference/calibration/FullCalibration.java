package org.backwind.inference.calibration;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.backwind.arrays.NumberArray;
import org.backwind.arrays.TextArray;
import org.backwind.job.TestJobs;
import org.backwind.model.Model;
import org.backwind.model.simulation.Problem;

/**
 * The command behind {@code bench/calibrate}: {@code [replicates [model…]]}. It prints Markdown.
 */
public final class FullCalibration {
  static final List<String> MODELS =
      List.of(
          "exact",
          "lognormal",
          "persistent",
          "robust",
          "funnel",
          "leak",
          "length",
          "pooled",
          "field",
          "smooth",
          "wide");

  /** Below this p-value a model fails. */
  static final double LEVEL = 0.001;

  private static final int REPLICATES = 500;
  private static final int TARGET_ESS = 400;
  private static final int ROWS = 30;
  private static final int FLUXES = 6;

  private FullCalibration() {}

  public static void main(String[] arguments) throws IOException {
    int replicates = arguments.length > 0 ? Integer.parseInt(arguments[0]) : REPLICATES;
    boolean passed = true;
    System.out.println(
        "| Model | Replicates | Inside 68% | Inside 95% | p of ranks | Unconverged |");
    System.out.println("|---|---|---|---|---|---|");
    for (String name :
        arguments.length > 1 ? List.of(arguments).subList(1, arguments.length) : MODELS) {
      Calibration result = Calibration.run(model(name), replicates, TARGET_ESS);
      System.out.printf(
          Locale.ROOT,
          "| `%s` | %d | %s | %s | %.2g | %d |%n",
          name,
          replicates,
          percent(result.coverage(0)),
          percent(result.coverage(1)),
          result.pValue(),
          result.unconverged().size());
      result.unconverged().forEach(failure -> System.err.println(name + ", " + failure));
      if (result.pValue() < LEVEL) {
        System.err.println(
            name + " is miscalibrated: the ranks by tenths are " + result.worstRanks());
        passed = false;
      }
    }
    System.exit(passed ? 0 : 1);
  }

  private static String percent(double[] coverage) {
    return String.format(Locale.ROOT, "%.1f ± %.1f%%", 100 * coverage[0], 100 * coverage[1]);
  }

  /** One of the jobs among the test resources, on two sites with irregular times. */
  static Model model(String name) throws IOException {
    Random random = new Random(1);
    String[] sites =
        IntStream.range(0, ROWS).mapToObj(row -> row % 2 == 0 ? "A" : "B").toArray(String[]::new);
    String[] times =
        random
            .ints(ROWS, 0, 48)
            .mapToObj(hour -> Instant.ofEpochSecond(3600L * hour).toString())
            .toArray(String[]::new);
    try (InputStream job =
        FullCalibration.class.getResourceAsStream("/calibration/" + name + ".json")) {
      return TestJobs.read(
              new String(Objects.requireNonNull(job, name).readAllBytes(), StandardCharsets.UTF_8),
              Map.of(
                  "H", new NumberArray(new Problem(ROWS, FLUXES).sensitivity, ROWS, FLUXES),
                  "ones", new NumberArray(Problem.filled(ROWS, 1), ROWS, 1),
                  "plume",
                      new NumberArray(
                          random.doubles(ROWS).map(u -> u < 0.3 ? 2 : 0).toArray(), ROWS, 1),
                  "site", new TextArray(sites, ROWS),
                  "time", new TextArray(times, ROWS)))
          .model();
    }
  }
}
