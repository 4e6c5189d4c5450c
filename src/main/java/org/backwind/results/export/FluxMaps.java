package org.backwind.results.export;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.MatrixArray;
import org.backwind.job.grid.Grid;
import org.backwind.job.grid.Layer;
import org.backwind.job.grid.Period;
import org.backwind.linalg.MatrixSource;
import org.jspecify.annotations.Nullable;

/** A grid's maps, each computed when it is read. */
record FluxMaps(Grid grid, Outcome outcome) {
  static final String UNITS = "mol m-2 s-1";

  /** What a map shows. */
  enum View {
    PRIOR("prior flux"),
    PRIOR_SD("standard deviation of the prior flux"),
    POSTERIOR("posterior flux"),
    POSTERIOR_SD("standard deviation of the posterior flux"),
    UNCERTAINTY_REDUCTION("1 - posterior sd / prior sd");

    final String meaning;

    View(String meaning) {
      this.meaning = meaning;
    }

    String units() {
      return this == UNCERTAINTY_REDUCTION ? "1" : UNITS;
    }
  }

  /**
   * @param sector null for all
   */
  double[] map(View view, Period period, @Nullable String sector) {
    if (view == View.UNCERTAINTY_REDUCTION) {
      double[] prior = map(View.PRIOR_SD, period, sector);
      double[] reduction = map(View.POSTERIOR_SD, period, sector);
      Arrays.setAll(reduction, cell -> 1 - reduction[cell] / prior[cell]);
      return reduction;
    }
    List<Layer> layers = grid.layers(period, sector);
    int cells = grid.cells().count();
    boolean prior = view == View.PRIOR || view == View.PRIOR_SD;
    var map = new FluxMap(cells, layers, prior ? outcome::prior : outcome::posterior);
    return view == View.PRIOR || view == View.POSTERIOR ? map.mean() : map.sd();
  }

  /** Period × cell. */
  DataArray overPeriods(View view, @Nullable String sector) {
    return stack(grid.periods().size(), k -> map(view, grid.periods().get(k), sector));
  }

  /** Sector × period × cell. */
  DataArray overSectors(View view) {
    int periods = grid.periods().size();
    List<String> sectors = grid.sectors();
    return stack(
        sectors.size() * periods,
        k -> map(view, grid.periods().get(k % periods), sectors.get(k / periods)));
  }

  private DataArray stack(int count, IntFunction<double[]> maps) {
    int cells = grid.cells().count();
    return new MatrixArray(
        new MatrixSource() {
          @Override
          public int rows() {
            return count;
          }

          @Override
          public int columns() {
            return cells;
          }

          @Override
          public void read(int firstRow, int rowCount, double[] into) {
            for (int k = 0; k < rowCount; k++) {
              System.arraycopy(maps.apply(firstRow + k), 0, into, k * cells, cells);
            }
          }
        },
        new int[] {count, cells});
  }
}
