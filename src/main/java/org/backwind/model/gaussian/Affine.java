package org.backwind.model.gaussian;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.backwind.linalg.SparseMatrix;
import org.backwind.linalg.Vectors;
import org.backwind.model.Layout;
import org.backwind.model.expression.Expression;
import org.jspecify.annotations.Nullable;

/** The function x ↦ constant + slope·x. */
public record Affine(double[] constant, SparseMatrix slope) {
  /**
   * An expression as a function of the variables in a layout, or null if it is not affine with
   * known slopes. Other variables may take part in the constant, which is NaN where they do.
   */
  public static @Nullable Affine of(Expression expression, Layout layout) {
    return new AffineAnalysis(layout).of(expression);
  }

  /** The elements {@code [from, from + size)} of a state. */
  public static Affine part(int from, int size, int width) {
    int[] picks = IntStream.range(from, from + size).toArray();
    return new Affine(new double[size], SparseMatrix.selector(picks, width));
  }

  public static Affine stack(List<Affine> parts, int width) {
    return new Affine(
        parts.stream().flatMapToDouble(part -> Arrays.stream(part.constant)).toArray(),
        SparseMatrix.stack(parts.stream().map(Affine::slope).toList(), width));
  }

  public int size() {
    return constant.length;
  }

  public double[] at(double[] x) {
    double[] values = slope.times(x);
    Vectors.addScaled(1, constant, values);
    return values;
  }

  /** The function z ↦ this(inner(z)). */
  public Affine after(Affine inner) {
    return new Affine(at(inner.constant), slope.times(inner.slope));
  }

  public Affine select(int[] picks) {
    return new Affine(Vectors.pick(constant, picks), slope.select(picks));
  }

  /** This function less known values. */
  public Affine minus(double[] values) {
    double[] shifted = new double[size()];
    Arrays.setAll(shifted, i -> constant[i] - values[i]);
    return new Affine(shifted, slope);
  }
}
