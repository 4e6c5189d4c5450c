package org.backwind.job.grid;

import java.util.List;
import org.backwind.linalg.SparseMatrix;

/**
 * The regions over which fluxes are summed.
 *
 * @param fractions country × cell: how much of the cell lies in the country
 * @param molarMass of the gas, in g/mol
 */
public record Countries(List<String> labels, SparseMatrix fractions, double molarMass) {
  private static final double SECONDS_PER_YEAR = 365 * 86_400;

  /** Country × element: the kg/yr that one unit of each of a layer's elements stands for. */
  SparseMatrix weights(Layer layer, Cells cells, double share) {
    double factor = share * molarMass / 1000 * SECONDS_PER_YEAR;
    return SparseMatrix.ofRows(
        labels.size(),
        layer.source().size(),
        (row, country) -> {
          for (int entry = fractions.start(country);
              entry < fractions.start(country + 1);
              entry++) {
            int cell = fractions.column(entry);
            double moles = fractions.value(entry) * cells.area()[cell] * layer.priorFlux()[cell];
            if (moles != 0) {
              row.add(layer.basis()[cell], factor * moles);
            }
          }
        });
  }
}
