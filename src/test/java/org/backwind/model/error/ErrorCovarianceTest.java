package org.backwind.model.error;

import static org.assertj.core.api.Assertions.assertThat;
import static org.backwind.linalg.Dense.assertClose;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.backwind.linalg.Dense;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Tiled;
import org.backwind.model.ErrorModel;
import org.backwind.model.ModelError;
import org.backwind.model.Observations;
import org.backwind.model.PerRow;
import org.backwind.model.expression.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ErrorCovarianceTest {
  private static final int ALL = 30;
  private static final double TIMESCALE = 7;

  /** Unordered rows in three series, with repeated times and one exact measurement. */
  private static final class Case {
    final Random random;
    final boolean persistent;
    final int[] rows = IntStream.range(0, ALL).filter(i -> i % 7 != 3).toArray();
    final int[] series;
    final double[] hours;
    final double[][] measurement;
    final double[] variance;
    final ErrorCovariance errors;

    Case(int seed) {
      random = new Random(seed);
      persistent = seed % 2 == 1;
      boolean dense = seed % 4 >= 2;
      series = random.ints(ALL, 0, 3).toArray();
      hours = random.ints(ALL, 0, 12).mapToDouble(h -> h * h / 3.0).toArray();
      variance = random.doubles(rows.length, 0.5, 30).toArray();
      measurement = dense ? Dense.positiveDefinite(random, ALL) : new double[ALL][ALL];
      for (int i = 1; i < ALL; i++) {
        measurement[i][i] += random.nextDouble(0.1, 4);
      }
      double[] sd = Arrays.stream(Dense.diagonal(measurement)).map(Math::sqrt).toArray();
      errors = ErrorCovariance.of(observations(sd, dense), rows);
    }

    Observations observations(double[] sd, boolean dense) {
      var persistence = new ModelError.Persistence(Expressions.constant(TIMESCALE), series, hours);
      var modelError =
          new ModelError(
              PerRow.of(1),
              ModelError.Scale.CONSTANT,
              Set.of(),
              2,
              new double[ALL],
              persistent ? persistence : null);
      var model =
          new ErrorModel(
              sd,
              dense ? Dense.source(measurement) : null,
              Expressions.constant(1),
              null,
              modelError);
      return new Observations(
          List.of(),
          new double[ALL],
          new boolean[ALL],
          false,
          PerRow.of(0),
          model,
          Observations.Labels.NONE);
    }

    double[][] covariance(double[] modelVariance, double timescale, double weight) {
      double[][] r = new double[rows.length][rows.length];
      for (int a = 0; a < rows.length; a++) {
        for (int b = 0; b < rows.length; b++) {
          int i = rows[a];
          int j = rows[b];
          boolean linked = a == b || (persistent && series[i] == series[j]);
          double correlation = linked ? Math.exp(-Math.abs(hours[i] - hours[j]) / timescale) : 0;
          r[a][b] =
              (measurement[i][j] + correlation * Math.sqrt(modelVariance[a] * modelVariance[b]))
                  / weight;
        }
      }
      return r;
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, 12);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void agreesWithTheMatrixMultipliedOut(int seed) {
    Case c = new Case(seed);
    int size = c.rows.length;
    c.variance[4] = 0;
    assertThat(c.errors.update(c.variance, TIMESCALE)).isTrue();
    double[][] r = c.covariance(c.variance, TIMESCALE, 1);
    double[][] inverse = Dense.inverse(r);
    assertClose(c.errors.inverseDiagonal(), Dense.diagonal(inverse), 1e-11);
    assertClose(
        IntStream.range(0, size).mapToDouble(j -> c.errors.covariance(2, j)).toArray(),
        r[2],
        1e-14);

    Matrix whitener = Matrix.identity(size);
    c.errors.whiten(whitener);
    assertClose(Tiled.product(whitener.t(), whitener), inverse, 1e-11);
    assertClose(
        IntStream.range(0, size).mapToDouble(i -> 1 / c.errors.innovationSd(i)).toArray(),
        whitener.diagonal(),
        1e-12);
    Matrix solved = Matrix.identity(size);
    c.errors.solve(solved.t());
    assertClose(solved, inverse, 1e-11);

    double[] original = Dense.random(c.random, size);
    double[] x = original.clone();
    c.errors.whiten(x);
    c.errors.colour(x);
    assertClose(x, original, 1e-12);
    c.errors.solve(x);
    assertClose(x, Dense.times(inverse, original), 1e-11);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void itsGradientMatchesFiniteDifferences(int seed) {
    Case c = new Case(seed);
    int size = c.rows.length;
    double weight = 0.6;
    double[] r = Dense.random(c.random, size);
    c.errors.update(Dense.plus(c.variance, 1, c.variance), 1);
    c.errors.update(c.variance, TIMESCALE);
    ErrorCovariance.Gradient gradient = new ErrorCovariance.Gradient(size);
    double[][] covariance = c.covariance(c.variance, TIMESCALE, weight);
    double expected = Dense.logNormal(r, covariance);
    assertClose(
        new double[] {c.errors.logDensity(r, weight), c.errors.logDensity(r, weight, gradient)},
        new double[] {expected, expected},
        1e-12);

    double[][] unit = Dense.identity(size);
    double[] byResidual = new double[size];
    double[] byVariance = new double[size];
    for (int i = 0; i < size; i++) {
      double[] e = unit[i];
      byResidual[i] = slope(h -> Dense.logNormal(Dense.plus(r, h, e), covariance));
      byVariance[i] =
          slope(
              h ->
                  Dense.logNormal(
                      r, c.covariance(Dense.plus(c.variance, h, e), TIMESCALE, weight)));
    }
    assertClose(gradient.byResidual, byResidual, 1e-6);
    assertClose(gradient.byModelVariance, byVariance, 1e-6);
    assertClose(
        new double[] {gradient.byTimescale},
        new double[] {
          slope(h -> Dense.logNormal(r, c.covariance(c.variance, TIMESCALE + h, weight)))
        },
        1e-6);
    assertClose(
        new double[] {gradient.byWeight},
        new double[] {
          slope(h -> Dense.logNormal(r, c.covariance(c.variance, TIMESCALE, weight + h)))
        },
        1e-6);
  }

  @Test
  void exactMeasurementsAtOneTimeAreSingular() {
    Case c = new Case(1);
    ErrorCovariance errors = ErrorCovariance.of(c.observations(new double[ALL], false), c.rows);
    assertThat(errors.update(c.variance, TIMESCALE)).isFalse();
  }

  private static double slope(DoubleUnaryOperator f) {
    return (f.applyAsDouble(1e-4) - f.applyAsDouble(-1e-4)) / 2e-4;
  }
}
