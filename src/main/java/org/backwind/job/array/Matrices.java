package org.backwind.job.array;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.RowBlocks;
import org.backwind.linalg.SparseMatrix;
import org.jspecify.annotations.Nullable;

/** Views of matrices, which read nothing until they are read. */
public final class Matrices {
  private Matrices() {}

  private interface Rows {
    void read(int firstRow, int rowCount, double[] into);
  }

  private record View(int rows, int columns, @Override @Nullable String fingerprint, Rows reader)
      implements MatrixSource {
    @Override
    public void read(int firstRow, int rowCount, double[] into) {
      reader.read(firstRow, rowCount, into);
    }
  }

  public static double[] values(MatrixSource matrix) {
    double[] values = new double[Math.multiplyExact(matrix.rows(), matrix.columns())];
    matrix.read(0, matrix.rows(), values);
    return values;
  }

  public static MatrixSource filled(int rows, int columns, double value) {
    return new View(
        rows, columns, null, (first, count, into) -> Arrays.fill(into, 0, count * columns, value));
  }

  /** The rows and columns at these positions; null keeps them all. No position comes twice. */
  public static MatrixSource pick(
      MatrixSource source, int @Nullable [] rows, int @Nullable [] columns) {
    if (rows == null && columns == null) {
      return source;
    }
    int[] rowAt = rows != null ? rows : IntStream.range(0, source.rows()).toArray();
    int[] columnAt = columns != null ? columns : IntStream.range(0, source.columns()).toArray();
    ByteBuffer positions =
        ByteBuffer.allocate(Integer.BYTES * (1 + rowAt.length + columnAt.length));
    positions.asIntBuffer().put(rowAt.length).put(rowAt).put(columnAt);
    String fingerprint = derive("pick", List.of(source), positions.array());
    if (source instanceof SparseMatrix sparse) {
      int[] target = new int[source.columns()];
      Arrays.fill(target, -1);
      IntStream.range(0, columnAt.length).forEach(j -> target[columnAt[j]] = j);
      return copy(sparse, rowAt, j -> target[j], columnAt.length, 1, fingerprint);
    }
    Rows reader =
        (first, count, into) -> {
          for (int i = 0; i < count; ) {
            int start = rowAt[first + i];
            int done = i;
            do {
              i++;
            } while (i < count && rowAt[first + i] == start + i - done);
            RowBlocks.inOrder(
                source,
                start,
                start + i - done,
                (row, height, block) -> {
                  for (int r = 0; r < height; r++) {
                    int at = (done + row - start + r) * columnAt.length;
                    for (int j = 0; j < columnAt.length; j++) {
                      into[at + j] = block[r * source.columns() + columnAt[j]];
                    }
                  }
                });
          }
        };
    return new View(rowAt.length, columnAt.length, fingerprint, reader);
  }

  /**
   * Some rows of a sparse matrix, with each column moved to its target, or dropped if that is −1.
   */
  private static SparseMatrix copy(
      SparseMatrix source,
      int[] rows,
      IntUnaryOperator target,
      int width,
      double factor,
      @Nullable String fingerprint) {
    int most = Arrays.stream(rows).map(row -> source.start(row + 1) - source.start(row)).sum();
    int[] starts = new int[rows.length + 1];
    int[] columns = new int[most];
    double[] values = new double[most];
    int count = 0;
    for (int i = 0; i < rows.length; i++) {
      for (int entry = source.start(rows[i]); entry < source.start(rows[i] + 1); entry++) {
        int column = target.applyAsInt(source.column(entry));
        if (column >= 0) {
          columns[count] = column;
          values[count++] = factor * source.value(entry);
        }
      }
      starts[i + 1] = count;
    }
    return new SparseMatrix(
        rows.length,
        width,
        starts,
        Arrays.copyOf(columns, count),
        Arrays.copyOf(values, count),
        fingerprint);
  }

  private static SparseMatrix copy(
      SparseMatrix source, double factor, @Nullable String fingerprint) {
    int[] rows = IntStream.range(0, source.rows()).toArray();
    return copy(source, rows, j -> j, source.columns(), factor, fingerprint);
  }

  /** One matrix above another. They have the same columns. */
  static MatrixSource stack(List<MatrixSource> parts) {
    int columns = parts.get(0).columns();
    String fingerprint = derive("stack", parts, new byte[0]);
    if (parts.stream().allMatch(SparseMatrix.class::isInstance)) {
      return copy(
          SparseMatrix.stack(parts.stream().map(SparseMatrix::of).toList(), columns),
          1,
          fingerprint);
    }
    int[] starts = new int[parts.size() + 1];
    for (int k = 0; k < parts.size(); k++) {
      starts[k + 1] = starts[k] + parts.get(k).rows();
    }
    Rows reader =
        (first, count, into) -> {
          for (int row = first; row < first + count; ) {
            int found = Arrays.binarySearch(starts, row);
            int k = found >= 0 ? found : -found - 2;
            int run = Math.min(first + count, starts[k + 1]) - row;
            double[] block = row == first ? into : new double[run * columns];
            parts.get(k).read(row - starts[k], run, block);
            if (row != first) {
              System.arraycopy(block, 0, into, (row - first) * columns, block.length);
            }
            row += run;
          }
        };
    return new View(starts[parts.size()], columns, fingerprint, reader);
  }

  public static MatrixSource scale(MatrixSource source, double factor) {
    if (factor == 1) {
      return source;
    }
    String fingerprint = derive("scale " + factor, List.of(source), new byte[0]);
    if (source instanceof SparseMatrix sparse) {
      return copy(sparse, factor, fingerprint);
    }
    Rows reader =
        (first, count, into) -> {
          source.read(first, count, into);
          for (int i = count * source.columns() - 1; i >= 0; i--) {
            into[i] *= factor;
          }
        };
    return new View(source.rows(), source.columns(), fingerprint, reader);
  }

  /** The correlation of a covariance with these sds. */
  public static MatrixSource correlation(MatrixSource covariance, double[] sd) {
    int n = sd.length;
    Rows reader =
        (first, count, into) -> {
          covariance.read(first, count, into);
          for (int i = 0; i < count; i++) {
            for (int j = 0; j < n; j++) {
              double entry = into[i * n + j];
              into[i * n + j] = first + i == j ? 1 : entry == 0 ? 0 : entry / sd[first + i] / sd[j];
            }
          }
        };
    return new View(n, n, derive("correlation", List.of(covariance), new byte[0]), reader);
  }

  private static @Nullable String derive(String view, List<MatrixSource> sources, byte[] settings) {
    if (sources.stream().anyMatch(source -> source.fingerprint() == null)) {
      return null;
    }
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      for (MatrixSource source : sources) {
        digest.update((view + " " + source.fingerprint() + "\n").getBytes(StandardCharsets.UTF_8));
      }
      return HexFormat.of().formatHex(digest.digest(settings));
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
