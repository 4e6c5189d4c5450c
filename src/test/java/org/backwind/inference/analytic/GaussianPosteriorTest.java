package org.backwind.inference.analytic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.backwind.linalg.Dense.assertClose;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.inference.Draws;
import org.backwind.inference.Monitor;
import org.backwind.linalg.Dense;
import org.backwind.model.Condition;
import org.backwind.model.Derived;
import org.backwind.model.Model;
import org.backwind.model.Observations;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.gaussian.Gaussianity;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Both forms against the dense reference, on random combinations of every feature. */
class GaussianPosteriorTest {
  private static final double TOLERANCE = 1e-9;

  static Stream<Arguments> jobs() {
    return IntStream.range(0, 40)
        .boxed()
        .flatMap(seed -> Stream.of(Solver.Space.values()).map(space -> Arguments.of(seed, space)));
  }

  static Stream<Arguments> someJobs() {
    return jobs().limit(24);
  }

  static GaussianPosterior solve(Model model, Solver.Space space) {
    assertThat(Gaussianity.obstacle(model)).isNull();
    return new GaussianPosterior(
            Problem.of(model), Map.of(), Monitor.NONE, solver -> solver.solve(space))
        .solved();
  }

  private static Model model(int seed) {
    return new RandomJob(seed, seed % 2 == 0 ? 9 : 30).gaussian();
  }

  private static Model using(Model model, IntPredicate row) {
    return Problem.of(model).using(mask(model, row)).model();
  }

  private static boolean[] mask(Model model, IntPredicate row) {
    boolean[] use = new boolean[model.observations().rows()];
    IntStream.range(0, use.length).forEach(i -> use[i] = row.test(i));
    return use;
  }

  static void assertMoments(
      Moments actual, DenseReference.Linear function, DenseReference reference) {
    double[][] covariance = function.covariance(reference.covariance);
    assertClose(actual.mean(), function.at(reference.mean), TOLERANCE);
    assertClose(
        Arrays.stream(actual.sd()).map(sd -> sd * sd).toArray(),
        Dense.diagonal(covariance),
        TOLERANCE);
    assertClose(actual.covariance(), covariance, TOLERANCE);
  }

  private static List<Expression> outputs(Model model) {
    return Stream.concat(
            model.variables().stream().<Expression>map(Variable::reference),
            Stream.concat(model.totals().stream(), model.quantities().stream())
                .map(Derived::expression))
        .toList();
  }

  @ParameterizedTest
  @MethodSource("jobs")
  void matchesTheDenseReference(int seed, Solver.Space space) {
    Model model = model(seed);
    Observations observations = model.observations();
    DenseReference reference = new DenseReference(model, Map.of());
    GaussianPosterior posterior = solve(model, space);
    GaussianPosterior restored = AnalyticEngine.restore(model, posterior.state());
    for (Expression output : outputs(model)) {
      assertMoments(posterior.posterior(output), reference.linear(output), reference);
      assertMoments(restored.posterior(output), reference.linear(output), reference);
    }
    int[] everyRow = IntStream.range(0, observations.rows()).toArray();
    assertMoments(posterior.posteriorFit(), reference.modelled(observations, everyRow), reference);
    assertClose(
        Arrays.stream(posterior.errorSd()).map(sd -> sd * sd).toArray(),
        Dense.diagonal(reference.errors(observations, everyRow)),
        TOLERANCE);
    assertClose(posterior.averagingKernel(), reference.averagingKernel, TOLERANCE);
    assertClose(
        new double[] {posterior.dofs(), posterior.priorCost(), posterior.misfit()},
        new double[] {
          Arrays.stream(Dense.diagonal(reference.averagingKernel)).sum(),
          reference.priorCost,
          reference.misfit
        },
        TOLERANCE);

    if (model.variable("boundary").prior().family() == Family.FLAT) {
      assertThat(posterior.logEvidence()).isNaN();
      assertThat(posterior.prior(model.variable("boundary").reference()).sd())
          .containsOnly(Double.NaN);
      assertThat(posterior.prior(model.totals().get(0).expression()).sd())
          .doesNotContain(Double.NaN);
      return;
    }
    Model unobserved = using(model, i -> false);
    double expected = reference.logJoint - new DenseReference(unobserved, Map.of()).logJoint;
    assertThat(posterior.logEvidence()).isCloseTo(expected, within(TOLERANCE * Math.abs(expected)));
    DenseReference prior =
        new DenseReference(
            new Model(
                model.variables(), unobserved.observations(), List.of(), List.of(), List.of()),
            Map.of());
    for (Expression output : outputs(model)) {
      assertMoments(posterior.prior(output), prior.linear(output), prior);
    }
  }

  @ParameterizedTest
  @MethodSource("someJobs")
  void drawsHaveItsMomentsAndMeetItsConditions(int seed, Solver.Space space) {
    Model model = model(seed);
    Draws draws = solve(model, space).draw(4000, seed);
    new DenseReference(model, Map.of()).assertDrawn(draws);
    Map<String, double[]> first = new HashMap<>();
    model
        .variables()
        .forEach(v -> first.put(v.name(), Arrays.copyOf(draws.of(v.name()), v.size())));
    for (Condition condition : model.conditions()) {
      if (condition instanceof Condition.Exact exact) {
        assertThat(Arrays.stream(Expressions.evaluate(exact.difference(), first)))
            .allMatch(gap -> Math.abs(gap) < 1e-13);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("someJobs")
  void leavingOutMatchesRefits(int seed, Solver.Space space) {
    Model model = model(seed);
    Observations observations = model.observations();
    GaussianPosterior posterior = solve(model, space);
    LeaveOneOut scores = posterior.leaveOneOut();
    assertThat(new double[] {scores.sd()[1], scores.sd()[2]}).containsOnly(Double.NaN);

    // The last row is predicted by a refit without it, plus what the other residuals say of its
    // error.
    int[] rows = observations.fittedRows();
    int last = rows.length - 1;
    DenseReference refit =
        new DenseReference(using(model, i -> i != 2 && i != rows[last]), Map.of());
    double[] weights = Dense.inverse(refit.errors(observations, rows))[last];
    DenseReference.Linear modelled = refit.modelled(observations, rows);
    double[] residual =
        Dense.plus(
            Arrays.stream(rows).mapToDouble(i -> observations.values()[i]).toArray(),
            -1,
            modelled.at(refit.mean));
    double spread = Dense.dot(weights, Dense.times(modelled.covariance(refit.covariance), weights));
    assertClose(
        new double[] {scores.mean()[rows[last]], scores.sd()[rows[last]]},
        new double[] {
          observations.values()[rows[last]] - Dense.dot(weights, residual) / weights[last],
          Math.sqrt(weights[last] + spread) / weights[last]
        },
        TOLERANCE);

    IntPredicate otherSites = i -> i % 3 != 1;
    DenseReference without = new DenseReference(using(model, otherSites), Map.of());
    Expression total = model.totals().get(0).expression();
    assertMoments(
        posterior.using(mask(model, otherSites)).posterior(total), without.linear(total), without);
  }
}
