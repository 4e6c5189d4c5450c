package org.backwind.model.gaussian;

import java.util.Arrays;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Tiled;
import org.backwind.model.Correlation;

/**
 * A large kernel by its lower triangle, which halves the exponentials and the memory. A panel is
 * some rows, up to the end of their block on the diagonal.
 */
final class KernelPanels implements Kronecker.Part {
  private static final int ROWS = 256;

  private final Correlation.Kernel kernel;
  private final double length;

  /** Empty if each panel is computed as it is needed. */
  private final Matrix[] held;

  KernelPanels(Correlation.Kernel kernel, double length, boolean hold) {
    this.kernel = kernel;
    this.length = length;
    held = new Matrix[hold ? Tiled.pieces(size(), ROWS) : 0];
    Parallel.forEach(
        held.length,
        task -> {
          int p = held.length - 1 - task;
          int end = Math.min(size(), (p + 1) * ROWS);
          held[p] = Matrix.zeros(end - p * ROWS, end);
          Factors.fill(kernel, length, p * ROWS, held[p]);
        });
  }

  @Override
  public int size() {
    return kernel.size();
  }

  @Override
  public void multiply(Matrix b, boolean transposed) {
    try (Matrix before = b.copyInSameLayout();
        Matrix scratch = Matrix.zeros(held.length == 0 ? ROWS : 0, size())) {
      for (int first = 0; first < size(); first += ROWS) {
        int from = first;
        int to = Math.min(size(), from + ROWS);
        Matrix panel = held.length == 0 ? scratch.reshape(to - from, to) : held[from / ROWS];
        if (held.length == 0) {
          Factors.fill(kernel, length, from, panel);
        }
        Parallel.forEach(
            2,
            side -> {
              if (side == 0) {
                Tiled.gemm(1, panel, before.rows(0, to), 0, b.rows(from, to));
              } else {
                Tiled.gemm(
                    1, panel.columns(0, from).t(), before.rows(from, to), 1, b.rows(0, from));
              }
            });
      }
    }
  }

  @Override
  public void close() {
    Arrays.stream(held).forEach(Matrix::close);
  }
}
