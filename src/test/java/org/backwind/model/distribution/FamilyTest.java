package org.backwind.model.distribution;

import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.commons.numbers.gamma.LogGamma;
import org.backwind.model.expression.ScalarFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** One contract for every continuous family, checked against quadrature of its density. */
class FamilyTest {
  /** A family, its parameters and a truncation: in the bulk, narrow, or past underflow. */
  static Stream<Arguments> truncations() {
    return Stream.of(
        truncation(Family.FLAT, -2, 5),
        truncation(Family.NORMAL, 0, 4, 1, 2),
        truncation(Family.NORMAL, 50, 50.2, 0, 1),
        truncation(Family.NORMAL, 1e-12, 3e-12, 2e-12, 1e-12),
        truncation(Family.NORMAL, 1, 2, 3, 1e12),
        truncation(Family.LOGNORMAL, 0.5, 6, 0.3, 0.8),
        truncation(Family.LOGNORMAL, 0.1, 0.1005, 0, 0.05),
        truncation(Family.UNIFORM, 0.5, 2, -1, 3),
        truncation(Family.EXPONENTIAL, 1, 7, 2),
        truncation(Family.EXPONENTIAL, 2000, 2009, 2),
        truncation(Family.GAMMA, 0.2, 3, 2.5, 1.5),
        truncation(Family.GAMMA, 900, 904, 2.5, 1.5),
        truncation(Family.GAMMA, 1, 1.01, 400, 1),
        truncation(Family.INVERSE_GAMMA, 0.5, 9, 0.8, 2),
        truncation(Family.INVERSE_GAMMA, 0.002, 0.00201, 3, 2),
        truncation(Family.BETA, 0.1, 0.8, 2, 3.5),
        truncation(Family.BETA, 0.9, 0.901, 2, 400),
        truncation(Family.STUDENT_T, -3, 9, 1, 2, 4),
        truncation(Family.STUDENT_T, 60, 60.1, 0, 1, 5000),
        truncation(Family.CAUCHY, -4, 7, 1, 2),
        truncation(Family.CAUCHY, -3e12, -1e12, 1, 2));
  }

  private static Arguments truncation(Family family, double lower, double upper, double... p) {
    return arguments(family, p, lower, upper);
  }

  @ParameterizedTest
  @MethodSource("truncations")
  void massAndMomentsAreIntegralsOfTheDensity(Family family, double[] p, double from, double to) {
    double logMass = value(family.logMass(), join(p, from, to));
    DoubleUnaryOperator density = x -> Math.exp(value(family.logDensity(), join(p, x)) - logMass);
    double mean = integral(x -> x * density.applyAsDouble(x), from, to);
    double sd =
        Math.sqrt(integral(x -> Math.pow(x - mean, 2) * density.applyAsDouble(x), from, to));
    Marginal marginal = Marginal.of(family, p, from, to);

    assertThat(integral(density, from, to)).isCloseTo(1, within(1e-9));
    assertThat(marginal.mean()).isCloseTo(mean, within(1e-5 * sd));
    assertThat(marginal.sd()).isCloseTo(sd, within(1e-7 * sd));
    for (double probability : new double[] {0.001, 0.3, 0.5, 0.99}) {
      double x = marginal.quantile(probability);
      assertThat(marginal.cdf(x)).isCloseTo(probability, within(1e-9));
      assertThat(integral(density, from, x)).isCloseTo(probability, within(1e-9));
    }
  }

  @ParameterizedTest
  @MethodSource("truncations")
  void partialsMatchDifferences(Family family, double[] p, double from, double to) {
    double width = to - from;
    assertPartials(family.logDensity(), join(p, from + 0.3 * width), width);
    assertPartials(family.logMass(), join(p, from, to), width);
    assertPartials(family.logMass(), join(p, from, POSITIVE_INFINITY), width);
  }

  @ParameterizedTest
  @MethodSource("truncations")
  void invalidParametersAreImpossible(Family family, double[] p, double from, double to) {
    for (int k = 0; k < p.length; k++) {
      double[] broken = p.clone();
      broken[k] = Double.NaN;
      assertThat(value(family.logDensity(), join(broken, from))).isEqualTo(NEGATIVE_INFINITY);
      assertThat(value(family.logMass(), join(broken, from, to))).isEqualTo(NEGATIVE_INFINITY);
      assertThat(Marginal.of(family, broken, from, to).mean()).isNaN();
    }
    assertThat(value(family.logMass(), join(p, NEGATIVE_INFINITY, POSITIVE_INFINITY))).isZero();
    if (family.supportLower() == 0) {
      assertThat(value(family.logDensity(), join(p, -1))).isEqualTo(NEGATIVE_INFINITY);
    }
  }

  /** With a huge shape each is a normal, whose density at its mean is 1 / (sd √(2π)). */
  @Test
  void densitiesKeepTheirDigitsAtAHugeShape() {
    for (double shape : new double[] {1e14, 1e40}) {
      double peak = 0.5 * Math.log(shape / (2 * Math.PI));
      double[] at = {1, shape, shape};
      assertThat(value(Family.GAMMA.logDensity(), at)).isCloseTo(peak, within(1e-9));
      assertThat(value(Family.INVERSE_GAMMA.logDensity(), at)).isCloseTo(peak, within(1e-9));
      assertThat(value(Family.BETA.logDensity(), new double[] {0.5, shape, shape}))
          .isCloseTo(peak + 0.5 * Math.log(8), within(1e-9));
    }
  }

  @Test
  void aGammaOfSlightShapeHasADensityAtTheLeastDouble() {
    double logX = Math.log(Double.MIN_VALUE);
    double expected = 0.001 * (logX + Math.log(1e-9)) - logX - LogGamma.value(0.001);
    assertThat(value(Family.GAMMA.logDensity(), new double[] {Double.MIN_VALUE, 0.001, 1e-9}))
        .isCloseTo(expected, within(1e-9));
  }

  @Test
  void oneSidedMomentsMatchClosedForms() {
    Marginal halfNormal = above(0, Family.NORMAL, 0, 3);
    assertThat(halfNormal.mean()).isCloseTo(3 * Math.sqrt(2 / Math.PI), within(1e-12));
    assertThat(halfNormal.sd()).isCloseTo(3 * Math.sqrt(1 - 2 / Math.PI), within(1e-12));
    Marginal halfT = above(0, Family.STUDENT_T, 0, 1, 3);
    assertThat(halfT.mean()).isCloseTo(2 * Math.sqrt(3) / Math.PI, within(1e-10));
    assertThat(halfT.sd()).isCloseTo(Math.sqrt(3 - 12 / Math.PI / Math.PI), within(1e-10));
    assertThat(above(5000, Family.EXPONENTIAL, 2).mean()).isCloseTo(5002, within(1e-8));
    assertThat(above(0, Family.INVERSE_GAMMA, 3, 4).sd()).isCloseTo(2, within(1e-14));
  }

  @Test
  void momentsThatDoNotExistAreNaN() {
    assertThat(above(0, Family.CAUCHY, 0, 1).mean()).isNaN();
    assertThat(above(0, Family.STUDENT_T, 0, 1, 2).sd()).isNaN();
    assertThat(above(1, Family.INVERSE_GAMMA, 1, 1).mean()).isNaN();
    assertThat(above(0, Family.FLAT).quantile(0.5)).isNaN();
  }

  @Test
  void categoricalCountsItsStates() {
    double[] p = {0.2, 0, 0.5, 0.3};
    Marginal marginal = above(0, Family.CATEGORICAL, p);
    assertThat(marginal.mean()).isCloseTo(1.9, within(1e-14));
    assertThat(marginal.sd()).isCloseTo(Math.sqrt(4.7 - 1.9 * 1.9), within(1e-14));
    assertThat(marginal.cdf(2)).isCloseTo(0.7, within(1e-14));
    assertThat(DoubleStream.of(0, 0.21, 0.71, 1).map(marginal::quantile))
        .containsExactly(0.0, 2.0, 3.0, 3.0);
    ScalarFunction logDensity = Family.CATEGORICAL.logDensity();
    assertThat(value(logDensity, join(p, 2))).isCloseTo(Math.log(0.5), within(1e-14));
    assertThat(value(logDensity, join(p, 0.5))).isEqualTo(NEGATIVE_INFINITY);
    assertThat(value(Family.CATEGORICAL.logMass(), join(p, 1, 3)))
        .isCloseTo(Math.log(0.8), within(1e-14));
  }

  private static Marginal above(double lower, Family family, double... p) {
    return Marginal.of(family, p, lower, POSITIVE_INFINITY);
  }

  private static void assertPartials(ScalarFunction function, double[] at, double width) {
    double[] partials = new double[at.length];
    function.apply(0, at, partials);
    for (int k = 0; k < at.length; k++) {
      if (Double.isInfinite(at[k])) {
        assertThat(partials[k]).isZero();
        continue;
      }
      double step = 1e-6 * (at[k] == 0 ? width : Math.abs(at[k]));
      double[] up = at.clone();
      double[] down = at.clone();
      up[k] += step;
      down[k] -= step;
      double change = value(function, up) - value(function, down);
      assertThat(partials[k] * 2 * step)
          .as("argument %d at %s", k, Arrays.toString(at))
          .isCloseTo(change, within(1e-5 * Math.abs(change) + 1e-11));
    }
  }

  private static double integral(DoubleUnaryOperator function, double from, double to) {
    int steps = 4000;
    double sum = function.applyAsDouble(from) + function.applyAsDouble(to);
    for (int i = 1; i < steps; i++) {
      sum += (i % 2 == 1 ? 4 : 2) * function.applyAsDouble(from + (to - from) * i / steps);
    }
    return sum * (to - from) / steps / 3;
  }

  private static double value(ScalarFunction function, double[] arguments) {
    return function.apply(0, arguments, new double[arguments.length]);
  }

  private static double[] join(double[] parameters, double... first) {
    return DoubleStream.concat(Arrays.stream(first), Arrays.stream(parameters)).toArray();
  }
}
