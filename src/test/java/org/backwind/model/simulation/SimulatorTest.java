package org.backwind.model.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.backwind.model.expression.Expressions.constant;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.backwind.linalg.MatrixSource;
import org.backwind.model.ModelError.Scale;
import org.backwind.model.ModelException;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulatorTest {
  private static final int DRAWS = 20_000;

  /** Five standard errors of a mean of products of standard normals. */
  private static final double TOLERANCE = 5 * Math.sqrt(2.0 / DRAWS);

  @Test
  void errorsFollowTheErrorModel() {
    Problem problem = new Problem(DRAWS, 2).sd(0.6).weight(constant(4));
    problem.modelError(constant(0.8), Scale.CONSTANT, constant(1));
    double[] z = residuals(problem, (row) -> 0.5);

    assertThat(mean(DRAWS, i -> z[i] * z[i])).isCloseTo(1, within(TOLERANCE));
    assertThat(mean(DRAWS - 3, i -> z[i] * z[i + 3])).isCloseTo(0.64 / Math.E, within(TOLERANCE));
    assertThat(mean(DRAWS - 1, i -> z[i] * z[i + 1])).isCloseTo(0, within(TOLERANCE));
  }

  @Test
  void studentErrorsScaleWithTheSignal() {
    Problem problem = new Problem(DRAWS, 2).sd(0.1).studentT(1);
    problem.modelError(constant(0.3), Scale.MODELLED, null);
    double[] z = residuals(problem, row -> Math.hypot(0.1, 0.3 * signal(problem, row)));

    assertThat(mean(DRAWS, i -> Math.abs(z[i]) < 1 ? 1 : 0)).isCloseTo(0.5, within(TOLERANCE / 2));
  }

  @Test
  void aSeedRepeatsAndChildrenFollowAGivenParent() {
    Problem problem = new Problem(3, 4);
    problem.prior(Prior.of(Family.NORMAL, problem.unknown("level", Family.FLAT), constant(0.01)));
    Map<String, double[]> level = Map.of("level", new double[] {50});
    Simulator.Simulation simulation = Simulator.simulate(problem.design(), level, 1);

    assertThat(simulation.truth().get("flux")).containsExactly(Problem.filled(4, 50), within(0.05));
    assertThat(Simulator.simulate(problem.design(), level, 1).values())
        .isEqualTo(simulation.values());
    assertThat(Simulator.simulate(problem.design(), level, 2).values())
        .isNotEqualTo(simulation.values());
    assertThatThrownBy(() -> problem.simulate(1))
        .isInstanceOf(ModelException.class)
        .hasMessageContaining("level");
  }

  @Test
  void correlatedPriorsKeepTheirCorrelationAndBounds() {
    List<Expression> standard = List.of(constant(0), constant(1));
    var chain = Problem.chain(2, constant(1 / Math.log(2)));
    double[] free = draws(new Prior(Family.LOGNORMAL, standard, null, null, chain));
    assertThat(mean(DRAWS, s -> Math.log(free[2 * s]) * Math.log(free[2 * s + 1])))
        .isCloseTo(0.5, within(TOLERANCE));

    // In the positive quadrant, E x = (1 + ρ) / (2·√(2π)·P), with P = 1/4 + asin(ρ) / 2π = 1/3.
    double[] bounded = draws(new Prior(Family.NORMAL, standard, constant(0), null, chain));
    assertThat(Arrays.stream(bounded).min().orElseThrow()).isPositive();
    assertThat(mean(DRAWS, s -> bounded[2 * s]))
        .isCloseTo(2.25 / Math.sqrt(2 * Math.PI), within(TOLERANCE / 2));
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "3, 100", "700, 2", "700, 70"})
  void manyPointsAgreeWithOneAtATime(int rows, int count) {
    int size = 800;
    Random random = new Random(1);
    MatrixSource matrix = MatrixSource.of(rows, size, random.doubles((long) rows * size).toArray());
    Expression exp = Expressions.apply(Operator.EXP, Expressions.reference("x", size));
    Expression expression = Expressions.apply(Operator.SQRT, Expressions.product(matrix, exp));
    double[] x = random.doubles((long) count * size).toArray();
    double[] all = new Points(count, Map.of("x", x)).evaluate(expression);

    double[] last = Arrays.copyOfRange(x, x.length - size, x.length);
    assertThat(Arrays.copyOfRange(all, all.length - rows, all.length))
        .containsExactly(Expressions.evaluate(expression, Map.of("x", last)), within(1e-11));
  }

  private static double[] draws(Prior prior) {
    Variable x = Problem.variable("x", 2, prior);
    return Objects.requireNonNull(PriorSampler.draw(List.of(x), DRAWS, 1).variables().get("x"));
  }

  private static double signal(Problem problem, int row) {
    return 2 * (problem.sensitivity[2 * row] + problem.sensitivity[2 * row + 1]);
  }

  private static double[] residuals(Problem problem, IntToDoubleFunction sd) {
    double[] values =
        Simulator.simulate(problem.design(), Map.of("flux", new double[] {2}), 1).values();
    Arrays.setAll(
        values, row -> (values[row] - 100 - signal(problem, row)) / sd.applyAsDouble(row));
    return values;
  }

  private static double mean(int count, IntToDoubleFunction term) {
    return IntStream.range(0, count).mapToDouble(term).sum() / count;
  }
}
