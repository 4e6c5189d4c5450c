package org.backwind.job.grid;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.backwind.linalg.SparseMatrix;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * A job's fluxes on a map. Layers that share a time add up.
 *
 * @param periods in order; no layer starts or ends inside one
 * @param sites where the observations were made, by name, as far as the job says
 */
public record Grid(
    Cells cells,
    List<Layer> layers,
    List<Period> periods,
    @Nullable Countries countries,
    @Nullable String species,
    Map<String, Site> sites) {

  /** Degrees, and metres above sea level; NaN if not given. */
  public record Site(double lat, double lon, double altitude) {}

  public List<String> sectors() {
    return layers.stream().map(Layer::sector).filter(Objects::nonNull).distinct().toList();
  }

  /** The layers that hold in a period, of one sector or, for null, of all. */
  public List<Layer> layers(Period period, @Nullable String sector) {
    return layers.stream()
        .filter(layer -> layer.period().covers(period))
        .filter(layer -> sector == null || sector.equals(layer.sector()))
        .toList();
  }

  /**
   * Each country's emissions in kg/yr, as a mean over the time in some of the periods.
   *
   * @param sector null for all
   */
  public Expression countryTotals(List<Period> over, @Nullable String sector) {
    Countries regions = Objects.requireNonNull(countries);
    double duration = over.stream().mapToDouble(Grid::length).sum();
    Map<Expression, List<SparseMatrix>> weights = new LinkedHashMap<>();
    for (Layer layer : layers) {
      double covered = over.stream().filter(layer.period()::covers).mapToDouble(Grid::length).sum();
      if (covered > 0 && (sector == null || sector.equals(layer.sector()))) {
        weights
            .computeIfAbsent(layer.source(), source -> new ArrayList<>())
            .add(regions.weights(layer, cells, covered / duration));
      }
    }
    return weights.entrySet().stream()
        .map(term -> Expressions.product(sum(term.getValue()), term.getKey()))
        .reduce(Expressions::add)
        .orElseGet(() -> Expressions.constant(new double[regions.labels().size()]));
  }

  private static double length(Period period) {
    return period.isDated() ? period.end() - period.start() : 1;
  }

  private static SparseMatrix sum(List<SparseMatrix> terms) {
    return SparseMatrix.ofRows(
        terms.get(0).rows(),
        terms.get(0).columns(),
        (row, i) -> terms.forEach(term -> row.add(1, term, i)));
  }
}
