package org.backwind.model.density;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A coordinate that scales the errors of some fitted rows: an element of σ or, if that is known,
 * the weight. Near a reference point, the rows' variance goes as 1 − share + share · (x /
 * reference)^power, where x is the element.
 */
public final class ErrorScale {
  /** The share is measured down to this fraction of the reference, so that a floor counts. */
  private static final double STEP = 0.1;

  private final int coordinate;
  private final int[] rows;
  private final Link link;
  private final double reference;
  private final double power;
  private final double share;

  private ErrorScale(
      int coordinate, int[] rows, Link link, double reference, double power, double share) {
    this.coordinate = coordinate;
    this.rows = rows;
    this.link = link;
    this.reference = reference;
    this.power = power;
    this.share = share;
  }

  /**
   * Those whose element depends on its own coordinate alone, for a likelihood that {@linkplain
   * Likelihood#infersScale infers one}.
   *
   * @param inputs the likelihood's, at the reference point
   */
  public static List<ErrorScale> of(JointDensity density, Likelihood likelihood, double[] inputs) {
    boolean bySigma = likelihood.sigma.inferred();
    Likelihood.Parameter parameter = bySigma ? likelihood.sigma : likelihood.weight;
    double power = bySigma ? 2 : -1;
    Map<Integer, List<Integer>> rowsByInput =
        IntStream.range(0, likelihood.rows())
            .boxed()
            .collect(
                Collectors.groupingBy(
                    row -> parameter.offset() + (bySigma ? likelihood.sigmaOfRow[row] : 0),
                    TreeMap::new,
                    Collectors.toList()));
    double[] lowered = inputs.clone();
    rowsByInput.keySet().forEach(input -> lowered[input] *= STEP);
    double[] before = likelihood.residuals(inputs).sd();
    double[] after = likelihood.residuals(lowered).sd();
    int[] owners = likelihood.owners(density.space().continuous());
    List<ErrorScale> scales = new ArrayList<>();
    rowsByInput.forEach(
        (input, own) -> {
          int[] rows = own.stream().mapToInt(Integer::intValue).toArray();
          double rise =
              Arrays.stream(rows).mapToDouble(i -> Math.pow(after[i] / before[i], 2) - 1).sum();
          double share = Math.min(1, rise / rows.length / (Math.pow(STEP, power) - 1));
          int coordinate = owners[input];
          if (coordinate >= 0 && density.linked(coordinate) && share > 0) {
            Link link = density.link(coordinate);
            scales.add(new ErrorScale(coordinate, rows, link, inputs[input], power, share));
          }
        });
    return scales;
  }

  public int coordinate() {
    return coordinate;
  }

  /** By their places in the likelihood's order. */
  public int[] rows() {
    return rows;
  }

  /**
   * Returns the log of the rows' variance over that at the reference, and writes its derivative by
   * the coordinate into the first of two places.
   */
  public double logVariance(double at, double[] derivative) {
    double x = link.value(at, derivative);
    double part = share * Math.pow(Math.abs(x / reference), power);
    double variance = 1 - share + part;
    derivative[0] *= power * part / x / variance;
    return Math.log(variance);
  }
}
