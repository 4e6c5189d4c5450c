package org.backwind.model.conditioning;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.backwind.linalg.Vectors;

/** An orthonormal basis that grows row by row, by Gram–Schmidt with one reorthogonalisation. */
public final class RowSpace {
  /** The share of a row's length below which what is left of it counts as rounding error. */
  static final double DEPENDENT = 1e-10;

  private final List<double[]> basis = new ArrayList<>();
  private final List<Double> levels = new ArrayList<>();

  /** Adds a row unless the earlier ones span it. */
  public boolean add(double[] row) {
    return Double.isNaN(add(row, 0));
  }

  /**
   * Adds the equation {@code row · x = level} and returns NaN. If the earlier equations already fix
   * {@code row · x}, returns that value instead.
   */
  double add(double[] row, double level) {
    double[] rest = row.clone();
    double implied = 0;
    for (int pass = 0; pass < 2; pass++) {
      for (int k = 0; k < basis.size(); k++) {
        double share = Vectors.dot(basis.get(k), rest);
        Vectors.addScaled(-share, basis.get(k), rest);
        implied += share * levels.get(k);
      }
    }
    double length = Math.sqrt(Vectors.dot(rest, rest));
    if (length <= DEPENDENT * Math.sqrt(Vectors.dot(row, row))) {
      return implied;
    }
    basis.add(Arrays.stream(rest).map(value -> value / length).toArray());
    levels.add((level - implied) / length);
    return Double.NaN;
  }

  /** The size of the levels that implied values are made from, which sets their rounding error. */
  double levelScale() {
    return levels.stream().mapToDouble(Math::abs).max().orElse(0);
  }

  public List<double[]> basis() {
    return basis;
  }
}
