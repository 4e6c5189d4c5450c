package org.backwind.results;

import java.util.Arrays;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.NumberArray;
import org.backwind.formats.NpyWriter;
import org.backwind.inference.summary.PosteriorArrays;
import org.backwind.inversions.Inversion;
import org.backwind.web.Problem;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** The draws of one element, as products named {@code traces/<element>/<name>.npy}. */
@Component
final class TraceProducts implements Product.Maker {
  private static final String PREFIX = "traces/";
  private static final String SUFFIX = ".npy";

  static String productName(String name, int element) {
    return PREFIX + element + "/" + name + SUFFIX;
  }

  @Override
  public boolean makes(String name) {
    return name.startsWith(PREFIX);
  }

  @Override
  public Product make(String name, Inversion inversion, Solution solution) {
    String[] parts = name.substring(PREFIX.length(), name.length() - SUFFIX.length()).split("/", 2);
    int element = Integer.parseInt(parts[0]);
    PosteriorArrays.Entry draws =
        new PosteriorArrays(solution.posterior(), solution.job().sampling().seed())
            .find("draws." + parts[1]);
    if (draws == null || element < 0 || element >= draws.shape()[2]) {
      throw new Problem(
          HttpStatus.NOT_FOUND,
          "This result has no variable, total or quantity '%s' with an element %d."
              .formatted(parts[1], element));
    }
    return new Product(
        draws.costly(),
        draws.memoryBytes(),
        out -> NpyWriter.write(slice(draws.value(), element), out));
  }

  private static DataArray slice(DataArray draws, int element) {
    int[] shape = draws.shape();
    double[] all = draws.numbers();
    double[] trace = new double[shape[0] * shape[1]];
    Arrays.setAll(trace, draw -> all[draw * shape[2] + element]);
    return new NumberArray(trace, shape[0], shape[1]);
  }
}
