package org.backwind.linalg;

import static jdk.incubator.vector.VectorOperators.F2D;
import static org.backwind.linalg.Operand.RUN;

import java.util.Arrays;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Sums in doubles, of the entries as they are. Memory sets the speed of a product, so a strip whose
 * entries all fit in floats, as those of most footprint files do, is held in floats.
 */
final class DoubleKernel implements Kernel<double[]> {
  private static final VectorSpecies<Double> SPECIES = DoubleVector.SPECIES_PREFERRED;
  private static final VectorSpecies<Float> WORDS = FloatVector.SPECIES_PREFERRED;
  private static final int HALF = SPECIES.length();

  @Override
  public int height() {
    return 2 * HALF;
  }

  @Override
  public Strip<double[]> strip(double[][] rows, int[] columns) {
    boolean narrow = Arrays.stream(rows).allMatch(row -> fitsFloats(row, columns));
    // A column's two vectors lie side by side in floats, and in the array's two halves in doubles.
    int apart = narrow ? HALF : 2 * HALF * columns.length;
    float[] words = new float[2 * HALF * columns.length + apart];
    for (int i = 0; i < 2 * HALF; i++) {
      double[] row = rows[i];
      int at = i / HALF * apart + i % HALF * (narrow ? 1 : 2);
      for (int k = 0; k < columns.length; k++, at += 2 * HALF) {
        if (narrow) {
          words[at] = (float) row[columns[k]];
        } else {
          long bits = Double.doubleToRawLongBits(row[columns[k]]);
          words[at] = Float.intBitsToFloat((int) bits);
          words[at + 1] = Float.intBitsToFloat((int) (bits >> Float.SIZE));
        }
      }
    }
    int[] places = Arrays.stream(columns).map(Operand::place).toArray();
    return (x, y, lane, top) -> multiply(words, narrow, apart, places, x, y, lane, top);
  }

  private static boolean fitsFloats(double[] row, int[] columns) {
    for (int j : columns) {
      if ((float) row[j] != row[j]) {
        return false;
      }
    }
    return true;
  }

  @Override
  public double[][] arrays(int count, int length) {
    return new double[count][length];
  }

  @Override
  public void load(double[] values, int from, double[] into) {
    System.arraycopy(values, from, into, 0, into.length);
  }

  @Override
  public void scatter(double[] product, int[] at, double[] into, int from) {
    for (int k = 0; k < at.length; k++) {
      into[from + at[k]] += product[k];
    }
  }

  private static void multiply(
      float[] words,
      boolean narrow,
      int apart,
      int[] places,
      double[] x,
      double[][] y,
      int lane,
      int top) {
    DoubleVector a0 = DoubleVector.zero(SPECIES);
    DoubleVector a1 = a0, a2 = a0, a3 = a0, a4 = a0, a5 = a0, a6 = a0, a7 = a0;
    DoubleVector b0 = a0, b1 = a0, b2 = a0, b3 = a0, b4 = a0, b5 = a0, b6 = a0, b7 = a0;
    for (int k = 0; k < places.length; k++) {
      // The JIT takes the bounds checks out of the loop only for loads outside any branch.
      FloatVector first = FloatVector.fromArray(WORDS, words, 2 * HALF * k);
      FloatVector second = FloatVector.fromArray(WORDS, words, 2 * HALF * k + apart);
      DoubleVector upper;
      DoubleVector lower;
      if (narrow) {
        upper = (DoubleVector) first.convert(F2D, 0);
        lower = (DoubleVector) second.convert(F2D, 0);
      } else {
        upper = first.reinterpretAsDoubles();
        lower = second.reinterpretAsDoubles();
      }
      int j = places[k];
      DoubleVector v = upper.broadcast(x[j]);
      a0 = FUSED ? upper.fma(v, a0) : upper.mul(v).add(a0);
      b0 = FUSED ? lower.fma(v, b0) : lower.mul(v).add(b0);
      v = upper.broadcast(x[j + RUN]);
      a1 = FUSED ? upper.fma(v, a1) : upper.mul(v).add(a1);
      b1 = FUSED ? lower.fma(v, b1) : lower.mul(v).add(b1);
      v = upper.broadcast(x[j + 2 * RUN]);
      a2 = FUSED ? upper.fma(v, a2) : upper.mul(v).add(a2);
      b2 = FUSED ? lower.fma(v, b2) : lower.mul(v).add(b2);
      v = upper.broadcast(x[j + 3 * RUN]);
      a3 = FUSED ? upper.fma(v, a3) : upper.mul(v).add(a3);
      b3 = FUSED ? lower.fma(v, b3) : lower.mul(v).add(b3);
      if (LANES == 8) {
        v = upper.broadcast(x[j + 4 * RUN]);
        a4 = FUSED ? upper.fma(v, a4) : upper.mul(v).add(a4);
        b4 = FUSED ? lower.fma(v, b4) : lower.mul(v).add(b4);
        v = upper.broadcast(x[j + 5 * RUN]);
        a5 = FUSED ? upper.fma(v, a5) : upper.mul(v).add(a5);
        b5 = FUSED ? lower.fma(v, b5) : lower.mul(v).add(b5);
        v = upper.broadcast(x[j + 6 * RUN]);
        a6 = FUSED ? upper.fma(v, a6) : upper.mul(v).add(a6);
        b6 = FUSED ? lower.fma(v, b6) : lower.mul(v).add(b6);
        v = upper.broadcast(x[j + 7 * RUN]);
        a7 = FUSED ? upper.fma(v, a7) : upper.mul(v).add(a7);
        b7 = FUSED ? lower.fma(v, b7) : lower.mul(v).add(b7);
      }
    }
    a0.intoArray(y[lane], top);
    b0.intoArray(y[lane], top + HALF);
    a1.intoArray(y[lane + 1], top);
    b1.intoArray(y[lane + 1], top + HALF);
    a2.intoArray(y[lane + 2], top);
    b2.intoArray(y[lane + 2], top + HALF);
    a3.intoArray(y[lane + 3], top);
    b3.intoArray(y[lane + 3], top + HALF);
    if (LANES == 4) {
      return;
    }
    a4.intoArray(y[lane + 4], top);
    b4.intoArray(y[lane + 4], top + HALF);
    a5.intoArray(y[lane + 5], top);
    b5.intoArray(y[lane + 5], top + HALF);
    a6.intoArray(y[lane + 6], top);
    b6.intoArray(y[lane + 6], top + HALF);
    a7.intoArray(y[lane + 7], top);
    b7.intoArray(y[lane + 7], top + HALF);
  }
}
