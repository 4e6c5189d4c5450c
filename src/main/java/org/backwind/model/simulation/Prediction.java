package org.backwind.model.simulation;

import java.util.List;
import java.util.function.BiFunction;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.Parallel;
import org.backwind.model.ErrorModel;
import org.backwind.model.ModelError;
import org.backwind.model.Observations;
import org.backwind.model.Observations.Term;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.simulation.Points.Values;
import org.jspecify.annotations.Nullable;

/** The modelled value of every row of the observations, and its errors, at several points. */
public final class Prediction {
  private static final int VALUES_PER_TASK = 1 << 16;

  private final Observations observations;
  private final int count;

  /** As point × row. */
  private final double[] modelled;

  /** The signal that scales the model error, as point × row; empty for a constant scale. */
  private final double[] signal;

  private final Values sigma;
  private final Values weight;
  private final Values timescale;
  private final Values degreesOfFreedom;

  /** Gives each expression's values at the points. */
  @FunctionalInterface
  public interface Source {
    Values values(Expression expression);
  }

  public Prediction(Observations observations, Points points) {
    this(observations, points.count(), points::values, HeapProducts::of);
  }

  /**
   * @param product multiplies a sensitivity by vectors, and may give NaN for rows that it skips
   */
  public Prediction(
      Observations observations,
      int count,
      Source source,
      BiFunction<MatrixSource, double[], double[]> product) {
    this.observations = observations;
    this.count = count;
    ErrorModel errors = observations.errors();
    ModelError modelError = errors.modelError();
    int rows = observations.rows();
    boolean scaled = modelError != null && modelError.scale() != ModelError.Scale.CONSTANT;
    modelled = new double[Math.multiplyExact(count, rows)];
    signal = new double[scaled ? modelled.length : 0];

    Values offset = source.values(observations.offset().source());
    List<Term> terms = observations.terms();
    List<double[]> shares =
        terms.stream()
            .map(term -> product.apply(term.sensitivity(), vectors(term, source)))
            .toList();
    Parallel.forRanges(
        count,
        1 + VALUES_PER_TASK / Math.max(1, rows),
        (from, to) -> {
          for (int point = from; point < to; point++) {
            int start = point * rows;
            for (int row = 0; row < rows; row++) {
              modelled[start + row] = offset.at(point, observations.offset().element(row));
            }
            for (int t = 0; t < terms.size(); t++) {
              Term term = terms.get(t);
              boolean scales =
                  modelError != null && scaled && modelError.of().contains(term.name());
              add(shares.get(t), start, term.origin() != null, scales);
            }
          }
        });
    ModelError.Persistence persistence = modelError == null ? null : modelError.persistence();
    sigma = values(source, modelError == null ? null : modelError.sd().source(), 0);
    weight = source.values(errors.weight());
    timescale = values(source, persistence == null ? null : persistence.timescale(), 0);
    degreesOfFreedom = values(source, errors.degreesOfFreedom(), Double.POSITIVE_INFINITY);
  }

  /** Adds one term's share at the point whose rows begin at {@code start}. */
  private void add(double[] share, int start, boolean hasOrigin, boolean scales) {
    int rows = observations.rows();
    for (int k = start, origin = count * rows; k < start + rows; k++, origin++) {
      modelled[k] += hasOrigin ? share[k] - share[origin] : share[k];
    }
    if (scales) {
      for (int k = start; k < start + rows; k++) {
        signal[k] += share[k];
      }
    }
  }

  /** A term's source at each point, and then its origin if it has one. */
  private double[] vectors(Term term, Source source) {
    int size = term.sensitivity().columns();
    Values values = source.values(term.source());
    double[] origin = term.origin();
    double[] vectors = new double[(count + (origin == null ? 0 : 1)) * size];
    for (int point = 0, k = 0; point < count; point++) {
      for (int element = 0; element < size; element++) {
        vectors[k++] = values.at(point, element);
      }
    }
    if (origin != null) {
      System.arraycopy(origin, 0, vectors, count * size, size);
    }
    return vectors;
  }

  private static Values values(Source source, @Nullable Expression expression, double otherwise) {
    return source.values(expression == null ? Expressions.constant(otherwise) : expression);
  }

  public Observations observations() {
    return observations;
  }

  public int count() {
    return count;
  }

  public double modelled(int point, int row) {
    return modelled[point * observations.rows() + row];
  }

  public double residual(int point, int row) {
    return observations.values()[row] - modelled(point, row);
  }

  public double weight(int point) {
    return weight.at(point, 0);
  }

  /** In hours; zero if model errors do not persist. */
  public double timescale(int point) {
    return timescale.at(point, 0);
  }

  /** Infinite for normal errors. */
  public double degreesOfFreedom(int point) {
    return degreesOfFreedom.at(point, 0);
  }

  /**
   * The model error's variance, before the weight.
   *
   * @param fitting whether {@code scale: observed} looks at the observation, as the likelihood does
   *     and a prediction cannot
   */
  public double modelVariance(int point, int row, boolean fitting) {
    ModelError modelError = observations.errors().modelError();
    if (modelError == null) {
      return 0;
    }
    double scale = signal.length == 0 ? 1 : signal[point * observations.rows() + row];
    if (fitting && modelError.scale() == ModelError.Scale.OBSERVED) {
      scale += residual(point, row);
    }
    double sd = sigma.at(point, modelError.sd().element(row));
    return modelError.variance(row, sd * scale, observations.errors().sd()[row]);
  }

  public double[] modelVariances(int point, int[] rows, boolean fitting) {
    double[] variances = new double[rows.length];
    for (int k = 0; k < rows.length; k++) {
      variances[k] = modelVariance(point, rows[k], fitting);
    }
    return variances;
  }

  /** The sd of the whole error, or its scale if it is Student t. */
  public double errorSd(int point, int row, boolean fitting) {
    double sd = observations.errors().sd()[row];
    return Math.sqrt((sd * sd + modelVariance(point, row, fitting)) / weight(point));
  }
}
