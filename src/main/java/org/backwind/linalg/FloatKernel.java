package org.backwind.linalg;

import static jdk.incubator.vector.VectorOperators.I2F;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static org.backwind.linalg.Operand.RUN;

import java.util.Arrays;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Sums in floats, of entries that are rounded to 16-bit multiples of one unit. Memory sets the
 * speed of a product, and this halves what it reads. Rounding is the same in a transpose.
 */
final class FloatKernel implements Kernel<float[]> {
  private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
  private static final VectorSpecies<Integer> WORDS = IntVector.SPECIES_PREFERRED;
  private static final int HALF = SPECIES.length();
  private static final int HALF_WORD = 1 << 16;

  /** What 1 stands for in an entry that has been moved to the high bits of a word. */
  private final double unit;

  FloatKernel(double largestEntry) {
    unit = largestEntry > 0 ? largestEntry / Short.MAX_VALUE / HALF_WORD : 1;
  }

  @Override
  public int height() {
    return 2 * HALF;
  }

  /**
   * A word is 2¹⁶ times an entry of the strip's upper half, plus one of the lower. The upper sums
   * take whole words, and shed the lower entries' share once, at the end.
   */
  @Override
  public Strip<float[]> strip(double[][] rows, int[] columns) {
    int[] words = new int[HALF * columns.length];
    double perUnit = 1 / (unit * HALF_WORD);
    for (int i = 0; i < HALF; i++) {
      double[] upper = rows[i];
      double[] lower = rows[HALF + i];
      for (int k = 0; k < columns.length; k++) {
        int high = (int) Math.rint(perUnit * upper[columns[k]]);
        int low = (int) Math.rint(perUnit * lower[columns[k]]);
        words[k * HALF + i] = high * HALF_WORD + low;
      }
    }
    int[] places = Arrays.stream(columns).map(Operand::place).toArray();
    return (x, y, lane, top) -> multiply(words, places, x, y, lane, top);
  }

  @Override
  public float[][] arrays(int count, int length) {
    return new float[count][length];
  }

  @Override
  public void load(double[] values, int from, float[] into) {
    for (int j = 0; j < into.length; j++) {
      into[j] = (float) (unit * values[from + j]);
    }
  }

  @Override
  public void scatter(float[] product, int[] at, double[] into, int from) {
    for (int k = 0; k < at.length; k++) {
      into[from + at[k]] += unit * product[k];
    }
  }

  private static void multiply(
      int[] words, int[] places, float[] x, float[][] y, int lane, int top) {
    FloatVector a0 = FloatVector.zero(SPECIES);
    FloatVector a1 = a0, a2 = a0, a3 = a0, a4 = a0, a5 = a0, a6 = a0, a7 = a0;
    FloatVector b0 = a0, b1 = a0, b2 = a0, b3 = a0, b4 = a0, b5 = a0, b6 = a0, b7 = a0;
    for (int k = 0; k < places.length; k++) {
      IntVector word = IntVector.fromArray(WORDS, words, HALF * k);
      FloatVector upper = (FloatVector) word.convert(I2F, 0);
      FloatVector lower = (FloatVector) word.lanewise(LSHL, 16).convert(I2F, 0);
      int j = places[k];
      FloatVector v = upper.broadcast(x[j]);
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
    a0.sub(b0.mul(1f / HALF_WORD)).intoArray(y[lane], top);
    b0.intoArray(y[lane], top + HALF);
    a1.sub(b1.mul(1f / HALF_WORD)).intoArray(y[lane + 1], top);
    b1.intoArray(y[lane + 1], top + HALF);
    a2.sub(b2.mul(1f / HALF_WORD)).intoArray(y[lane + 2], top);
    b2.intoArray(y[lane + 2], top + HALF);
    a3.sub(b3.mul(1f / HALF_WORD)).intoArray(y[lane + 3], top);
    b3.intoArray(y[lane + 3], top + HALF);
    if (LANES == 4) {
      return;
    }
    a4.sub(b4.mul(1f / HALF_WORD)).intoArray(y[lane + 4], top);
    b4.intoArray(y[lane + 4], top + HALF);
    a5.sub(b5.mul(1f / HALF_WORD)).intoArray(y[lane + 5], top);
    b5.intoArray(y[lane + 5], top + HALF);
    a6.sub(b6.mul(1f / HALF_WORD)).intoArray(y[lane + 6], top);
    b6.intoArray(y[lane + 6], top + HALF);
    a7.sub(b7.mul(1f / HALF_WORD)).intoArray(y[lane + 7], top);
    b7.intoArray(y[lane + 7], top + HALF);
  }
}
