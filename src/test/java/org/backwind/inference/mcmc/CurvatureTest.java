package org.backwind.inference.mcmc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.backwind.job.TestJobs;
import org.backwind.linalg.Workspace;
import org.backwind.model.Model;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;
import org.backwind.model.density.Space;
import org.backwind.model.density.Tuning;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The metric of a linear hierarchy against its exact posterior. */
class CurvatureTest {
  @ParameterizedTest
  @ValueSource(doubles = {0, 4, 1e6})
  void givesAParentItsMarginalVarianceHoweverItsChildrenFollow(double pull) {
    Model model =
        TestJobs.read(
                """
                {priors: {x: {distribution: 'normal', mean: 'mu', sd: 1},
                          mu: {distribution: 'normal', mean: 0, sd: 10}},
                 sensitivity: {x: [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]]},
                 observations: {values: [1, 2, 3, 5], sd: 0.5}}""")
            .model();
    // The rows give the mean of x a variance of 1 / (4 · (3 + 9)), and its prior adds 1/3.
    double expected = 1 / (1 / 100.0 + 1 / (1 / 48.0 + 1 / 3.0));
    Map<String, double[]> pulls = Map.of("x", new double[] {pull, pull, pull});
    Random random = new Random(1);
    List<double[]> points = List.of(random.doubles(4).toArray(), random.doubles(4).toArray());
    double found =
        Workspace.scoped(
            () -> {
              Tuning tuning =
                  new Tuning(Map.of(), Map.of(), Map.of(), pulls, Map.of(), Set.of(), false);
              JointDensity density =
                  new JointDensity(new Space(model), Likelihood.of(model), tuning);
              double slope = density.slope(3, 0);
              return new Curvature(density).at(points, new BitSet()).variances()[3] * slope * slope;
            });
    assertThat(found).isCloseTo(expected, withinPercentage(0.1));
  }

  @Test
  void givesCorrelatedElementsTheirVariancesInTheirOwnValues() {
    Model model =
        TestJobs.read(
                """
                {priors: {x: {distribution: 'normal', mean: 1, sd: [2, 3], correlation: [{matrix: [[1, 0.9], [0.9, 1]]}]}},
                 sensitivity: {x: [[1, 0]]}, observations: {values: [1], sd: 1}}""")
            .model();
    double[] found =
        Workspace.scoped(
            () -> {
              JointDensity density =
                  new JointDensity(
                      new Space(model), Likelihood.of(model), Tuning.NONE.centring(Set.of("x")));
              assertThat(density.fields()).hasSize(1);
              double[] variances =
                  new Curvature(density).at(List.of(new double[2]), new BitSet()).variances();
              Arrays.setAll(variances, i -> variances[i] * Math.pow(density.slope(i, 0), 2));
              return variances;
            });
    // The prior's precision in units of its sds, plus the row's and the metric's floor.
    double off = 0.9 / (1 - 0.81);
    double second = 1 / (1 - 0.81) + FullCurvature.LEAST_PRIOR;
    double first = second + 4;
    double determinant = first * second - off * off;
    assertThat(found)
        .containsExactly(
            new double[] {4 * second / determinant, 9 * first / determinant}, within(1e-4));
  }
}
