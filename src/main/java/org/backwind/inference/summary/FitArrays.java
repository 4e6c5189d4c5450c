package org.backwind.inference.summary;

import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.NumberArray;
import org.backwind.arrays.TextArray;
import org.backwind.inference.summary.PosteriorArrays.Entry;
import org.backwind.inference.summary.Rows.PointScores;
import org.backwind.model.Observations;
import org.backwind.model.Observations.Term;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.simulation.HeapProducts;
import org.jspecify.annotations.Nullable;

/** The arrays with one value for each row of the observations. They share their work. */
final class FitArrays {
  private final Marginals marginals;
  private final Costs costs;
  private final Observations observations;
  private final Map<String, Entry> entries = new LinkedHashMap<>();
  private @Nullable Fit fit;
  private @Nullable Predictive predictive;
  private @Nullable PointScores scores;

  FitArrays(Marginals marginals, Costs costs, Observations observations) {
    this.marginals = marginals;
    this.costs = costs;
    this.observations = observations;
  }

  void addTo(Map<String, Entry> all) {
    addLabels();
    double pass = costs.fit();
    numbers("fit.prior", pass, () -> byRow(fit()::prior));
    numbers("fit.posterior", pass, () -> byRow(fit()::posterior));
    numbers("fit.residual", pass, () -> byRow(fit()::residual));
    addShares("fit.prior", marginals::priorMean);
    addShares("fit.posterior", marginals::mean);
    uncertain("fit.posteriorSd", () -> predictive().modelledSd());
    uncertain("fit.errorSd", this::errorSd);
    uncertain("fit.lower95", () -> predictive().outer().lower());
    uncertain("fit.lower68", () -> predictive().inner().lower());
    uncertain("fit.upper68", () -> predictive().inner().upper());
    uncertain("fit.upper95", () -> predictive().outer().upper());
    entries.put(
        "predictiveIntervals",
        new Entry(
            new int[] {4, observations.rows()},
            costs.costly(costs.predictive()),
            costs.rowBytes(),
            this::intervals));
    if (!observations.design()) {
      uncertain("loo.logDensity", () -> scores().logDensity());
      uncertain("loo.paretoK", () -> scores().paretoK());
    }
    all.putAll(entries);
  }

  private void addLabels() {
    int rows = observations.rows();
    numbers("fit.observed", 0, observations::values);
    numbers("fit.used", 0, this::used);
    String[] site = observations.labels().site();
    if (site != null) {
      add("fit.site", 0, 0, () -> new TextArray(site, rows));
    }
    double[] time = observations.labels().time();
    if (time != null) {
      add("fit.time", 0, 0, () -> new TextArray(instants(time), rows));
    }
  }

  private double[] used() {
    boolean[] used = Fit.used(observations);
    return byRow(row -> used[row] ? 1 : 0);
  }

  private static String[] instants(double[] seconds) {
    return Arrays.stream(seconds)
        .mapToObj(s -> Double.isNaN(s) ? "" : Instant.ofEpochMilli(Math.round(1000 * s)).toString())
        .toArray(String[]::new);
  }

  /** The terms' shares and the offset's add up to the modelled value, whatever the origin. */
  private void addShares(String prefix, Function<Expression, double[]> mean) {
    for (Term term : observations.terms()) {
      Expression source = Expressions.repeat(term.source(), term.sensitivity().columns());
      numbers(
          prefix + "." + term.name(),
          costs.fit(),
          () -> HeapProducts.of(term.sensitivity(), mean.apply(source)));
    }
    numbers(
        prefix + "Offset", costs.fit(), () -> offset(mean.apply(observations.offset().source())));
  }

  private double[] offset(double[] values) {
    double[] offset = byRow(row -> values[observations.offset().element(row)]);
    for (Term term : observations.terms()) {
      double[] origin = term.origin();
      if (origin != null) {
        double[] atOrigin = HeapProducts.of(term.sensitivity(), origin);
        Arrays.setAll(offset, row -> offset[row] - atOrigin[row]);
      }
    }
    return offset;
  }

  /** An exact posterior's errors are known, so they need no solve. */
  private double[] errorSd() {
    return marginals instanceof ExactMarginals exact
        ? exact.gaussian().errorSd()
        : predictive().errorSd();
  }

  /** All four ends at the cost of one. */
  private DataArray intervals() {
    Predictive all = predictive();
    double[][] ends = {
      all.outer().lower(), all.inner().lower(), all.inner().upper(), all.outer().upper()
    };
    return new NumberArray(
        Arrays.stream(ends).flatMapToDouble(Arrays::stream).toArray(), 4, observations.rows());
  }

  private void uncertain(String name, Supplier<double[]> values) {
    add(name, costs.predictive(), costs.rowBytes(), () -> NumberArray.vector(values.get()));
  }

  private void numbers(String name, double operations, Supplier<double[]> values) {
    add(name, operations, 0, () -> NumberArray.vector(values.get()));
  }

  private void add(String name, double operations, long scratchBytes, Supplier<DataArray> maker) {
    entries.put(
        name,
        new Entry(new int[] {observations.rows()}, costs.costly(operations), scratchBytes, maker));
  }

  private double[] byRow(IntToDoubleFunction value) {
    return IntStream.range(0, observations.rows()).mapToDouble(value).toArray();
  }

  private Fit fit() {
    if (fit == null) {
      fit = Fit.of(marginals, observations);
    }
    return fit;
  }

  private Predictive predictive() {
    if (predictive == null) {
      predictive = Rows.of(marginals, fit()).predictive();
    }
    return predictive;
  }

  private PointScores scores() {
    if (scores == null) {
      scores = Rows.of(marginals, fit()).leaveOneOut();
    }
    return scores;
  }
}
