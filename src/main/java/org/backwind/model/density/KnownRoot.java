package org.backwind.model.density;

import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.backwind.linalg.LaneProducts;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Panels;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.Correlation;
import org.backwind.model.expression.Expression;
import org.backwind.model.gaussian.Kronecker;

/**
 * The root of a prior's known correlation, or its inverse, for products with a few vectors at a
 * time. A lone factor is laid out as {@link Panels}, since BLAS would pack it anew for each
 * product.
 */
public final class KnownRoot {
  /** Its panels can take 300 MB of the heap. */
  private static final int LARGEST_LAID_OUT = 4096;

  private final boolean laidOut;
  private final Supplier<Kronecker> matrix;
  private final Supplier<Panels<double[]>> exact;
  private final Supplier<Panels<float[]>> rounded;

  /** Nothing is made until it is used. */
  KnownRoot(Correlation known, Supplier<Kronecker> maker) {
    laidOut = laidOutSize(known) > 0;
    Supplier<Kronecker> made = Workspace.lazy(maker);
    matrix = made;
    exact = Workspace.lazy(() -> Panels.inDoubles(made.get().loneFactor()));
    rounded = Workspace.lazy(() -> Panels.inFloats(made.get().loneFactor(), 0));
  }

  /** The most doubles that a root's panels take, exact and rounded, with those of its inverse. */
  public static double heapValues(Correlation correlation) {
    return 2.25 * Math.pow(laidOutSize(correlation), 2);
  }

  private static int laidOutSize(Correlation correlation) {
    Correlation.Factor first = correlation.factors().get(0);
    boolean lone = correlation.factors().size() == 1 && !(first instanceof Correlation.Identity);
    return lone && first.size() <= LARGEST_LAID_OUT ? first.size() : 0;
  }

  /**
   * @param rough whether the entries may be rounded to 16 bits
   */
  Expression times(Expression vector, boolean rough) {
    return new LinearMap(vector.size(), lanes -> products(lanes, rough), vector);
  }

  Matrix rows(int[] picks) {
    Matrix rows = Matrix.zeros(picks.length, matrix.get().size());
    IntStream.range(0, picks.length).forEach(k -> rows.set(k, picks[k], 1));
    matrix.get().applyTransposed(rows);
    return rows;
  }

  private LaneProducts products(int lanes, boolean rough) {
    // A single lane also checks jobs that are not sampled, and for which no heap is reserved.
    if (laidOut && lanes > 1) {
      return rough
          ? LaneProducts.inFloats(rounded.get(), lanes)
          : LaneProducts.inDoubles(exact.get(), lanes);
    }
    Kronecker kronecker = matrix.get();
    Matrix rows = Matrix.zeros(lanes, kronecker.size());
    double[][] work = new double[lanes][kronecker.size()];
    return new LaneProducts() {
      @Override
      public void apply(double[][] x, double[][] y) {
        rows.transform(kronecker::apply, x, y);
      }

      @Override
      public void pullBack(double[][] y, double[][] x) {
        rows.transform(kronecker::applyTransposed, y, work);
        for (int lane = 0; lane < lanes; lane++) {
          Vectors.addScaled(1, work[lane], x[lane]);
        }
      }
    };
  }
}
