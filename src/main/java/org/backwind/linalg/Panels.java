package org.backwind.linalg;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * A matrix B that is laid out for many products with a few vectors (lanes) at a time. Each {@link
 * Strip} of its rows keeps only the columns that matter there. OpenBLAS repacks the operands of a
 * large product on every call, which then costs more than the arithmetic. It leaves small ones as
 * they are, so each strip is cut into small panels.
 */
public final class Panels<M extends Strided<M, A>, A> implements AutoCloseable {
  /** Times 16 lanes, a panel's entries stay under OpenBLAS's limit of 10⁶ for a small product. */
  private static final int MOST_ENTRIES = 61_440;

  private static final int WIDEST = 448;

  /**
   * A panel is quickest to use if it is held both ways round. Past this many entries in all, the
   * room in the cache is worth more, and wide panels are held once.
   */
  private static final double CROWDED = 4e5;

  private static final int WIDE = 96;

  /** So many lanes come in groups that have a thread each. Other products share the threads. */
  private static final int GROUP = 8;

  private static final double SHARED = 4e5;
  private static final int TASKS = 4;

  /** Multiplies a fixed number of lanes. It belongs to one thread. */
  public interface Multiplier<A> {
    /** Sets each {@code y[lane]} to B times {@code x[lane][from…]}. */
    void apply(double[][] x, int from, A[] y);

    /** Adds Bᵀ times each {@code y[lane]} to {@code x[lane][from…]}. */
    void pullBack(A[] y, double[][] x, int from);
  }

  /** A strip's entries from a row of B and from one of the strip's own columns on. */
  private record Panel<M>(int row, int column, M values, M transposed) {}

  private final Precision<M, A> precision;
  private final M store;
  private final int rows;
  private final int columns;
  private final List<Strip> strips;
  private final boolean crowded;
  private final List<List<Panel<M>>> panels = new ArrayList<>();

  public static Panels<?, double[]> inDoubles(Matrix b) {
    return new Panels<>(Precision.DOUBLE, b, 0);
  }

  /** In single precision, leaving out entries whose squares sum to at most {@code negligible}. */
  public static Panels<?, float[]> inFloats(Matrix b, double negligible) {
    return new Panels<>(Precision.SINGLE, b, negligible);
  }

  private Panels(Precision<M, A> precision, Matrix b, double negligible) {
    this.precision = precision;
    rows = b.rows();
    columns = b.columns();
    strips = Strip.cover(b, negligible);
    crowded = entries() > CROWDED;
    // Each panel starts on a row of the store, and so on a cache line.
    int[] starts = new int[strips.size() + 1];
    for (int s = 0; s < strips.size(); s++) {
      starts[s + 1] =
          starts[s] + cut(strips.get(s)).stream().mapToInt(c -> (c.once ? 1 : 2) * lines(c)).sum();
      panels.add(new ArrayList<>());
    }
    store = precision.zeros(starts[strips.size()], Strip.BLOCK);
    Parallel.forEach(strips.size(), s -> layOut(b, strips.get(s), starts[s], panels.get(s)));
  }

  private record Cut(int row, int height, int column, int width, boolean once) {}

  private static int lines(Cut cut) {
    return Tiled.pieces(cut.height * cut.width, Strip.BLOCK);
  }

  private List<Cut> cut(Strip strip) {
    int count = strip.columns().length;
    boolean once = crowded && count >= WIDE;
    int width = Tiled.pieces(count, 16 * Tiled.pieces(count, WIDEST)) * 16;
    // A transposed product is left as it is only if it has at most 1,200 entries.
    int height = (once ? 1 : MOST_ENTRIES / width / Strip.BLOCK) * Strip.BLOCK;
    List<Cut> cuts = new ArrayList<>();
    for (int row = strip.top(); row < strip.bottom(); row += height) {
      for (int column = 0; column < count; column += width) {
        cuts.add(
            new Cut(
                row,
                Math.min(height, strip.bottom() - row),
                column,
                Math.min(width, count - column),
                once));
      }
    }
    return cuts;
  }

  private void layOut(Matrix b, Strip strip, int start, List<Panel<M>> into) {
    int line = start;
    for (Cut cut : cut(strip)) {
      double[] entries = entries(b, strip, cut);
      A values = precision.array(entries.length);
      precision.gather(entries, 0, IntStream.range(0, entries.length).toArray(), values, 0);
      M plain = store.rows(line, line + lines(cut)).reshape(cut.height, cut.width);
      plain.write(0, cut.height, values);
      line += lines(cut);
      M transposed = plain.t();
      if (!cut.once) {
        int[] down = IntStream.range(0, cut.height).map(i -> i * cut.width).toArray();
        for (int j = 0; j < cut.width; j++) {
          precision.gather(entries, j, down, values, j * cut.height);
        }
        transposed = store.rows(line, line + lines(cut)).reshape(cut.width, cut.height);
        transposed.write(0, cut.width, values);
        line += lines(cut);
      }
      into.add(new Panel<>(cut.row, cut.column, plain, transposed));
    }
  }

  private static double[] entries(Matrix b, Strip strip, Cut cut) {
    int first = strip.columns()[cut.column];
    int[] picks = Arrays.copyOfRange(strip.columns(), cut.column, cut.column + cut.width);
    Matrix span = b.columns(first, picks[cut.width - 1] + 1);
    double[] row = new double[span.columns()];
    double[] entries = new double[cut.height * cut.width];
    for (int i = 0; i < cut.height; i++) {
      span.getRow(cut.row + i, row);
      Precision.DOUBLE.gather(row, -first, picks, entries, i * cut.width);
    }
    return entries;
  }

  /** How many entries are kept. */
  public long entries() {
    return strips.stream().mapToLong(s -> (long) s.height() * s.columns().length).sum();
  }

  @Override
  public void close() {
    store.close();
  }

  public Multiplier<A> multiplier(int lanes) {
    return new Lanes(lanes);
  }

  private final class Lanes implements Multiplier<A> {
    private final int lanes;
    private final M product;
    private final M operand;
    private final List<Task> tasks = new ArrayList<>();

    Lanes(int lanes) {
      this.lanes = lanes;
      M both = precision.zeros(2 * lanes, Tiled.pieces(rows, 16) * 16).columns(0, rows);
      product = both.rows(0, lanes);
      operand = both.rows(lanes, 2 * lanes);
      int count = lanes != GROUP && entries() >= SHARED ? TASKS : 1;
      for (int task = 0; task < count; task++) {
        tasks.add(new Task(task, count));
      }
    }

    @Override
    public void apply(double[][] x, int from, A[] y) {
      run(task -> tasks.get(task).apply(x, from));
      for (int lane = 0; lane < lanes; lane++) {
        product.getRow(lane, y[lane]);
      }
    }

    @Override
    public void pullBack(A[] y, double[][] x, int from) {
      for (int lane = 0; lane < lanes && !strips.isEmpty(); lane++) {
        operand.putRow(lane, y[lane]);
      }
      if (tasks.size() == 1) {
        tasks.get(0).pullBack(x, from);
        return;
      }
      run(task -> tasks.get(task).pullBack(tasks.get(task).sums, 0));
      for (Task task : tasks) {
        for (int lane = 0; lane < lanes; lane++) {
          for (int j = 0; j < columns; j++) {
            x[lane][from + j] += task.sums[lane][j];
          }
          Arrays.fill(task.sums[lane], 0);
        }
      }
    }

    private void run(IntConsumer task) {
      if (tasks.size() == 1) {
        task.accept(0);
      } else {
        Parallel.forEach(tasks.size(), task);
      }
    }

    /** One panel with its parts of the operands. */
    private record Call<M>(Panel<M> panel, M picked, M product, M operand, boolean top) {}

    /** One strip's calls, and the lanes' values in its columns. */
    private record Work<M>(int[] columns, M picked, List<Call<M>> calls) {}

    /** Every so many strips. The shares depend on the sizes alone, and so do the sums. */
    private final class Task {
      private final List<Work<M>> works = new ArrayList<>();
      private final A picks = precision.array(lanes * columns);
      private final double[][] sums;

      Task(int first, int count) {
        sums = new double[count > 1 ? lanes : 0][columns];
        M buffer = precision.zeros(lanes, columns);
        for (int s = first; s < strips.size(); s += count) {
          Strip strip = strips.get(s);
          M picked = buffer.reshape(lanes, strip.columns().length);
          List<Call<M>> calls = new ArrayList<>();
          for (Panel<M> panel : panels.get(s)) {
            int bottom = panel.row + panel.values.rows();
            calls.add(
                new Call<>(
                    panel,
                    picked.columns(panel.column, panel.column + panel.values.columns()),
                    product.columns(panel.row, bottom),
                    operand.columns(panel.row, bottom),
                    panel.row == strip.top()));
          }
          works.add(new Work<>(strip.columns(), picked, calls));
        }
      }

      void apply(double[][] x, int from) {
        for (Work<M> work : works) {
          for (int lane = 0; lane < lanes; lane++) {
            precision.gather(x[lane], from, work.columns, picks, lane * work.columns.length);
          }
          work.picked.write(0, lanes, picks);
          for (Call<M> call : work.calls) {
            precision.multiply(
                call.picked, call.panel.transposed, call.product, call.panel.column > 0);
          }
        }
      }

      void pullBack(double[][] x, int from) {
        for (Work<M> work : works) {
          for (Call<M> call : work.calls) {
            precision.multiply(call.operand, call.panel.values, call.picked, !call.top);
          }
          work.picked.read(0, lanes, picks);
          for (int lane = 0; lane < lanes; lane++) {
            precision.scatter(picks, lane * work.columns.length, work.columns, x[lane], from);
          }
        }
      }
    }
  }
}
