package org.backwind.model.density;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;
import org.backwind.linalg.Vectors;

/**
 * Passes an inferred σ to the rows that share each of its elements, and their derivatives back. The
 * runs of such rows are short, so they are cut into pieces that one vector covers.
 */
final class FloatGroups {
  private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
  private static final int WIDTH = SPECIES.length();

  /** Ones and then zeros: the vector at {@code WIDTH − n} has n ones. */
  private static final float[] LEADING = new float[2 * WIDTH];

  static {
    Arrays.fill(LEADING, 0, WIDTH, 1);
  }

  private final Likelihood.Parameter sigma;

  /** Where each piece starts, and then the number of rows. */
  private final int[] starts;

  private final int[] elements;

  /** The pieces of each element of σ. */
  private final int[][] byElement;

  /** A vector for each element of σ. */
  private final float[] sums;

  FloatGroups(Likelihood likelihood) {
    sigma = likelihood.sigma;
    int[] runs = likelihood.sigmaRuns;
    IntStream pieces =
        IntStream.range(1, runs.length)
            .flatMap(k -> IntStream.iterate(runs[k - 1], i -> i < runs[k], i -> i + WIDTH));
    starts = IntStream.concat(pieces, IntStream.of(likelihood.rows())).toArray();
    elements =
        Arrays.stream(starts, 0, starts.length - 1).map(i -> likelihood.sigmaOfRow[i]).toArray();
    Map<Integer, List<Integer>> own =
        IntStream.range(0, elements.length)
            .boxed()
            .collect(Collectors.groupingBy(k -> elements[k]));
    byElement = new int[1 + Collections.max(own.keySet())][];
    Arrays.setAll(
        byElement, e -> own.getOrDefault(e, List.of()).stream().mapToInt(k -> k).toArray());
    sums = new float[WIDTH * byElement.length];
  }

  /** Sets each row to a multiple of its σ. A piece overwrites what the last wrote past its end. */
  void spread(double[] inputs, double factor, float[] rows) {
    for (int k = 0; k < elements.length; k++) {
      float value = (float) (factor * sigma.at(inputs, elements[k]));
      FloatVector.broadcast(SPECIES, value).intoArray(rows, starts[k]);
    }
  }

  /** Adds a multiple of the sum over each element's rows to its derivative. */
  void collect(float[] rows, double factor, double[] byInputs) {
    for (int element = 0; element < byElement.length; element++) {
      FloatVector sum = FloatVector.zero(SPECIES);
      for (int k : byElement[element]) {
        FloatVector inside =
            FloatVector.fromArray(SPECIES, LEADING, WIDTH - (starts[k + 1] - starts[k]));
        sum = sum.add(FloatVector.fromArray(SPECIES, rows, starts[k]).mul(inside));
      }
      sum.intoArray(sums, WIDTH * element);
    }
    for (int at = 0; at < sums.length; at += WIDTH) {
      sigma.addTo(byInputs, at / WIDTH, factor * Vectors.sum(sums, at, at + WIDTH));
    }
  }
}
