package org.backwind.formats;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.Lazy;
import org.backwind.arrays.NumberArray;
import org.backwind.arrays.Shapes;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.SparseMatrix;

/** The matrix in an archive written by scipy.sparse.save_npz, in its csr, csc or coo format. */
final class ScipySparseArray implements DataArray {
  private static final int BLOCK = 1 << 16;

  private final Source source;
  private final Map<String, DataArray> members;
  private final String format;
  private final int[] shape;
  private final List<Lazy<SparseMatrix>> byRowAxis =
      List.of(new Lazy<>(() -> compress(0)), new Lazy<>(() -> compress(1)));

  ScipySparseArray(Source source, Map<String, DataArray> members) {
    this.source = source;
    this.members = members;
    this.format = member("format").texts()[0];
    this.shape = indices("shape", Integer.MAX_VALUE - 1);
    if (!List.of("csr", "csc", "coo").contains(format) || shape.length != 2) {
      throw new FormatException(
          source.name + " is not a csr, csc or coo matrix with two axes. Convert it with tocsr().");
    }
    source.limits.checkHeap(source.name, 8.0 * Math.max(shape[0], shape[1]));
  }

  static boolean isIn(Map<String, DataArray> members) {
    DataArray format = members.get("format");
    return members.keySet().containsAll(List.of("data", "shape"))
        && format != null
        && format.kind() == Kind.TEXT
        && format.shape().length == 0;
  }

  @Override
  public int[] shape() {
    return shape.clone();
  }

  @Override
  public Kind kind() {
    return Kind.NUMBER;
  }

  @Override
  public double[] numbers() {
    source.limits.checkHeap(source.name + " as a dense matrix", 8.0 * Shapes.size(shape));
    double[] values = new double[(int) Shapes.size(shape)];
    matrix().read(0, shape[0], values);
    return values;
  }

  @Override
  public String[] texts() {
    source.limits.checkHeap(source.name + " as labels", StoredTexts.OVERHEAD * Shapes.size(shape));
    return NumberArray.vector(numbers()).texts();
  }

  @Override
  public MatrixSource matrix() {
    return matrix(0);
  }

  @Override
  public MatrixSource matrix(int rowAxis) {
    return byRowAxis.get(rowAxis).get();
  }

  private SparseMatrix compress(int rowAxis) {
    DataArray data = member("data");
    source.limits.checkHeap(source.describe("data"), 8.0 * Shapes.size(data.shape()));
    var positions = new Lazy<>(() -> positions(1 - rowAxis, (int) Shapes.size(data.shape())));
    // Both keep what they have read.
    List<Runnable> reads = List.of(data::numbers, positions::get);
    Parallel.forEach(reads.size(), k -> reads.get(k).run());
    double[] values = data.numbers();
    int[] columns = positions.get();
    String fingerprint = source.fingerprint("sparse#" + rowAxis);
    int height = shape[rowAxis];
    int width = shape[1 - rowAxis];
    if (isCompressed(rowAxis)) {
      return new SparseMatrix(
          height, width, starts(rowAxis, values.length), columns, values, fingerprint);
    }
    // A counting sort of the entries by row.
    int[] rows = positions(rowAxis, values.length);
    int[] starts = new int[height + 1];
    Arrays.stream(rows).forEach(row -> starts[row + 1]++);
    Arrays.parallelPrefix(starts, Integer::sum);
    int[] next = starts.clone();
    int[] sortedColumns = new int[values.length];
    double[] sortedValues = new double[values.length];
    for (int entry = 0; entry < values.length; entry++) {
      int place = next[rows[entry]]++;
      sortedColumns[place] = columns[entry];
      sortedValues[place] = values[entry];
    }
    return new SparseMatrix(height, width, starts, sortedColumns, sortedValues, fingerprint);
  }

  private boolean isCompressed(int axis) {
    return format.equals(axis == 0 ? "csr" : "csc");
  }

  /** Each entry's position along an axis. */
  private int[] positions(int axis, int entries) {
    if (isCompressed(axis)) {
      int[] starts = starts(axis, entries);
      int[] positions = new int[entries];
      for (int i = 0; i < shape[axis]; i++) {
        Arrays.fill(positions, starts[i], starts[i + 1], i);
      }
      return positions;
    }
    String name = format.equals("coo") ? List.of("row", "col").get(axis) : "indices";
    int[] positions = indices(name, shape[axis] - 1);
    if (positions.length != entries) {
      throw inconsistent(name);
    }
    return positions;
  }

  private int[] starts(int axis, int entries) {
    int[] starts = indices("indptr", entries);
    if (starts.length != shape[axis] + 1
        || starts[0] != 0
        || starts[shape[axis]] != entries
        || IntStream.range(0, shape[axis]).anyMatch(i -> starts[i] > starts[i + 1])) {
      throw inconsistent("indptr");
    }
    return starts;
  }

  private int[] indices(String name, int largest) {
    if (member(name).shape().length != 1) {
      throw inconsistent(name);
    }
    MatrixSource stored = member(name).matrix();
    source.limits.checkHeap(source.describe(name), 4.0 * stored.rows());
    int[] indices = new int[stored.rows()];
    double[] block = new double[Math.min(BLOCK, indices.length)];
    for (int first = 0; first < indices.length; first += BLOCK) {
      int count = Math.min(BLOCK, indices.length - first);
      stored.read(first, count, block);
      for (int i = 0; i < count; i++) {
        indices[first + i] = (int) block[i];
        if (indices[first + i] != block[i] || block[i] < 0 || block[i] > largest) {
          throw inconsistent(name);
        }
      }
    }
    return indices;
  }

  private DataArray member(String name) {
    DataArray member = members.get(name);
    if (member == null) {
      throw inconsistent(name);
    }
    return member;
  }

  private FormatException inconsistent(String name) {
    return new FormatException(
        source.name + " is a damaged sparse matrix: '" + name + "' does not fit the rest.");
  }
}
