package org.backwind.inference.mcmc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.backwind.inference.mcmc.Sampled.expectation;
import static org.backwind.inference.mcmc.Sampled.normal;

import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.backwind.model.ModelException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConditionsTest {
  private static final String NORMALS =
      "x: {distribution: 'normal', mean: 1, sd: 1}, y: {distribution: 'normal', mean: 0, sd: 1}";
  private static final String EXPONENTIALS =
      "x: {distribution: 'exponential', mean: 1}, y: {distribution: 'exponential', mean: 1}";

  private static String job(String priors, String conditions, String quantities) {
    return "{priors: {%s}, conditions: [%s], quantities: {%s}}"
        .formatted(priors, conditions, quantities);
  }

  /** One set, two posteriors: y is exponential with rate 4, or that times the Jacobian y. */
  @ParameterizedTest
  @CsvSource({"x - 3 * y == 0, 0.25", "x / y == 3, 0.5", "log(x) - log(3 * y) == 0, 0.5"})
  void conditionsOnTheDifferenceAsWritten(String condition, double mean) {
    Sampled.of(job(EXPONENTIALS, "'" + condition + "'", "ratio: 'x / y'"))
        .hasMean("y", mean)
        .isAlways("ratio", 3);
  }

  @Test
  void findsBothRootsAllRoundACircle() {
    Sampled.of(job(NORMALS, "'x^2 + y^2 == 1'", "radius: 'x^2 + y^2', upper: 'y > 0'"))
        .isAlways("radius", 1)
        .hasMean("x", expectation(Math::cos, angle -> Math.exp(Math.cos(angle)), 0, Math.PI))
        .hasMean("upper", 0.5);
  }

  @Test
  void weighsTheTwoBranchesOfAHyperbola() {
    DoubleUnaryOperator density = x -> normal(x, 1, 1) * normal(1 / x, 0, 1) / Math.abs(x);
    Sampled.of(job(NORMALS, "'x * y == 1'", "positive: 'x > 0'"))
        .hasMean("positive", expectation(x -> x > 0 ? 1 : 0, density, -10, 10));
  }

  /** Gammas with one rate, given their sum, are that sum times a Dirichlet. */
  @Test
  void holdsOverlappingTotalsOfHundredsOfPositiveElements() {
    String part = IntStream.range(0, 200).mapToObj(i -> i < 50 ? 1 : 0).toList().toString();
    Sampled.of(
            """
            {priors: {x: {distribution: 'gamma', shape: 2, rate: 1, size: 200}}, data: {part: %s},
             conditions: ['sum(x) == 100', 'dot(part, x) == 70', '2 * sum(x) == 200'],
             quantities: {all: 'sum(x)', first: 'dot(part, x)', picks: 'x[0]^2', last: 'x[199]'}}"""
                .formatted(part))
        .isAlways("all", 100)
        .isAlways("first", 70)
        .hasMean("picks", 70 * 70 * 2 * 3 / (100.0 * 101))
        .hasMean("last", 30 / 150.0);
  }

  @Test
  void solvesOneTermOfANonlinearSum() {
    Sampled.of(
            job(
                "x: {distribution: 'exponential', mean: 1, size: 2}",
                "'sum(sqrt(x)) == 2'",
                "root: 'sqrt(x[0])', both: 'sum(sqrt(x))', spread: '(sqrt(x[0]) - 1)^2'"))
        .isAlways("both", 2)
        .hasMean("root", 1)
        .hasMean(
            "spread",
            expectation(
                r -> (r - 1) * (r - 1),
                r -> r * (2 - r) * Math.exp(-r * r - (2 - r) * (2 - r)),
                0,
                2));
  }

  @Test
  void fixesAnElementOnItsBound() {
    Sampled.of(
            job(
                "x: {distribution: 'exponential', mean: 1, size: 3}",
                "'x[1] == 0', 'sum(x) == 4'",
                "zero: 'x[1]', square: 'x[0]^2'"))
        .isAlways("zero", 0)
        .hasMean("square", 16 / 3.0);
  }

  @Test
  void reachesInequalitiesFarInThePriorsTail() {
    double root = Math.sqrt(2);
    Sampled.of(job(NORMALS, "'x + y > 25'", "sum: 'x + y'"))
        .hasMean("sum", expectation(s -> s, s -> normal(s, 1, root), 25, 28));
    Sampled.of(job(NORMALS, "'x > 12', 'x <= 12.1'", "z: 'x'"))
        .hasMean("z", expectation(x -> x, x -> normal(x, 1, 1), 12, 12.1));
    Sampled.of(
            job(
                "x: {distribution: 'lognormal', logMean: 0, logSd: 1, size: 2}",
                "'x[0] * x[1] > 1e4'",
                "logs: 'sum(log(x))'"))
        .hasMean("logs", expectation(s -> s, s -> normal(s, 0, root), Math.log(1e4), 20));
  }

  @Test
  void keepsAPositiveTotalInAnInterval() {
    Sampled.of(
            job(
                "x: {distribution: 'exponential', mean: 1, size: 20}",
                "'sum(x) < 3', '2 * sum(x) > 5'",
                "all: 'sum(x)'"))
        .hasMean("all", expectation(s -> s, s -> Math.pow(s, 19) * Math.exp(-s), 2.5, 3));
  }

  /** x has the density exp(−(x − 2)²/2)·(x + 1) on (−1, 1), and trajectories stray beyond that. */
  @Test
  void passesQuietlyThroughPlacesWithoutARoot() {
    double mass = 0;
    double moment = 0;
    for (double x = -0.9995; x < 1; x += 0.001) {
      double density = Math.exp(-(x - 2) * (x - 2) / 2) * (x + 1);
      mass += density;
      moment += x * density;
    }
    String priors =
        """
        x: {distribution: 'normal', mean: 1, sd: 1}, y: {distribution: 'exponential', mean: 1},
        z: {distribution: 'uniform', lower: -1, upper: 2}""";
    Sampled sampled = Sampled.of(job(priors, "'x + y == 1', 'z < x'", "same: 'x'"));
    sampled.hasMean("x", moment / mass);
    assertThat(sampled.posterior().report().divergences()).isZero();
  }

  @Test
  void weighsBothSidesOfAGap() {
    DoubleUnaryOperator outside = x -> Math.abs(x) > 2 ? normal(x, 1, 1) : 0;
    Sampled.of(job(NORMALS, "'x^2 > 4'", "below: 'x < 0'"))
        .hasMean("below", expectation(x -> x < 0 ? 1 : 0, outside, -10, 10));
    DoubleUnaryOperator apart = d -> Math.abs(d - 1.05) > 20 ? normal(d, 1, Math.sqrt(2)) : 0;
    Sampled.of(job(NORMALS, "'abs(x - y - 1.05) > 20'", "below: 'x < y'"))
        .hasMean("below", expectation(d -> d < 0 ? 1 : 0, apart, -25, 25));
  }

  @Test
  void takesAnyOtherInequalityAsAWall() {
    Sampled.of(
            job("x: {distribution: 'normal', mean: 0, sd: 1, size: 3}", "'max(x) < -2'", "z: 'x'"))
        .hasMean("z", expectation(x -> x, x -> normal(x, 0, 1), -9, -2));
  }

  @Test
  void aConditionMovesAParentWhereATruncationWouldNot() {
    String priors =
        "m: {distribution: 'normal', mean: 0, sd: 1}, x: {distribution: 'normal', mean: 'm', sd: 1}";
    Sampled.of(job(priors, "'x > 0'", "z: 'm'")).hasMean("z", 1 / Math.sqrt(Math.PI));
  }

  @Test
  void takesNoisyConditionsFromOtherFamilies() {
    // Conjugate: the rate's posterior is gamma(2 + 3·2, 1 + 3.5).
    Sampled.of(
            """
            {priors: {rate: {distribution: 'gamma', shape: 2, rate: 1}}, data: {seen: [0.5, 1, 2]},
             conditions: ['seen ~ gamma(shape=2, rate=rate)']}""")
        .hasMean("rate", 8 / 4.5);
  }

  @Test
  void sumsOutDiscreteUnknowns() {
    double leaking = 0.2 * normal(3, 4, Math.hypot(1, 0.5));
    double tight = 0.8 * normal(3, 0, 0.5 + 1);
    Sampled.of(
            """
            {priors: {leak: {distribution: 'categorical', probabilities: [0.8, 0.2]},
                      rate: {distribution: 'normal', mean: 4, sd: 1}},
             conditions: ['3 ~ normal(leak * rate, where(leak == 1, 0.5, 1.5))']}""")
        .hasMean("leak", leaking / (leaking + tight));
    Sampled.of(
            job(
                "die: {distribution: 'categorical', probabilities: [0.25, 0.25, 0.25, 0.25], size: 2}",
                "'sum(die) == 4'",
                "first: 'die[0]'"))
        .hasMean("first", 2);
  }

  @Test
  void refusesToSolveForATermThatCanBeSwitchedOff() {
    String priors =
        """
        leak: {distribution: 'categorical', probabilities: [0.5, 0.5], size: 2},
        rate: {distribution: 'exponential', mean: 1, size: 2}""";
    assertThatThrownBy(() -> Sampled.of(job(priors, "'sum(leak * rate) == 1'", "z: 'leak'")))
        .isInstanceOf(ModelException.class)
        .hasMessageContaining("c ~ normal(f, sd)");
  }

  /** With the gate shut y is 1, which has the density 1/2. With it open y is 1 − 1/x or 1 − x. */
  @ParameterizedTest
  @CsvSource({
    "leak[0] / x, leak[0], 0.5",
    "leak[0] * x, leak[0], 0.5",
    "(sum(leak) > 0) * x, sum(leak) > 0, 0.984375",
    "(z < 2) / x, z < 2, 0.9772498680518208"
  })
  void keepsTheStatesInWhichATermIsOff(String term, String gate, double prior) {
    String priors =
        """
        leak: {distribution: 'categorical', probabilities: [0.5, 0.5], size: 6},
        z: {distribution: 'normal', mean: 0, sd: 1},
        x: {distribution: 'lognormal', logMean: 0, logSd: 1},
        y: {distribution: 'uniform', lower: 0, upper: 2}""";
    // Either way the open gate needs its term below 1, which has the probability 1/2.
    Sampled.of(job(priors, "'" + term + " + y == 1'", "open: '" + gate + "'"))
        .hasMean("open", prior / 2 / (prior / 2 + 1 - prior));
  }

  @Test
  void weighsBothSidesOfAGapBetweenWalls() {
    double below = 0.0013498980316301;
    double above = 0.1586552539314571;
    Sampled.of(
            job("x: {distribution: 'normal', mean: 1, sd: 1}", "'max(x, -x) > 2'", "low: 'x < 0'"))
        .hasMean("low", below / (below + above));
  }

  @Test
  void keepsSuchAStateUnderAnInequality() {
    String priors = "leak: {distribution: 'categorical', probabilities: [0.5, 0.5]}, " + NORMALS;
    // 1/x < 1 unless x lies between 0 and 1.
    double holds = 1 - 0.3413447460685429;
    Sampled.of(job(priors, "'leak / x < 1'", "z: 'leak'")).hasMean("z", holds / (1 + holds));
  }

  @Test
  void solvesForATermThatIsOffOnlyWhereTheConditionFails() {
    String priors =
        "leak: {distribution: 'categorical', probabilities: [0.3, 0.3, 0.4]}, " + EXPONENTIALS;
    // Given the state k, the product has the density ∫ exp(−x − 1/(k·x)) / (k·x) dx at 1.
    DoubleUnaryOperator one = x -> 0.3 * Math.exp(-x - 1 / x) / x;
    DoubleUnaryOperator two = x -> 0.4 * Math.exp(-x - 0.5 / x) / (2 * x);
    DoubleUnaryOperator both = x -> one.applyAsDouble(x) + two.applyAsDouble(x);
    Sampled.of(job(priors, "'leak * x * y == 1'", "z: 'leak == 1'"))
        .hasMean(
            "z", expectation(x -> one.applyAsDouble(x) / both.applyAsDouble(x), both, 0.01, 40));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"x^(leak + 1) == 2", "leak / x + (1 - leak) / y == 1", "leak^x + y^leak == 2"})
  void refusesWhenEveryPivotLosesAStateOrARoot(String condition) {
    String priors = "leak: {distribution: 'categorical', probabilities: [0.5, 0.5]}, " + NORMALS;
    assertThatThrownBy(() -> Sampled.of(job(priors, "'" + condition + "'", "z: 'leak'")))
        .isInstanceOf(ModelException.class)
        .hasMessageContaining("c ~ normal(f, sd)");
  }

  /** The logs of a and c are the least and the greatest of three standard normals. */
  @Test
  void givesEachLinkOfAChainItsOwnLevel() {
    String priors =
        """
        a: {distribution: 'lognormal', logMean: 0, logSd: 1},
        b: {distribution: 'normal', mean: 0, sd: 1},
        c: {distribution: 'lognormal', logMean: 0, logSd: 1}""";
    Sampled.of(job(priors, "'log(a) < b < log(c)'", "top: 'log(c)', square: 'b^2'"))
        .hasMean("top", 1.5 / Math.sqrt(Math.PI))
        .hasMean("square", 1 - Math.sqrt(3) / Math.PI);
  }

  @Test
  void holdsTotalsOfVeryDifferentSizes() {
    String priors =
        """
        x: {distribution: 'gamma', shape: 2, rate: 1e-12, size: 3},
        y: {distribution: 'gamma', shape: 2, rate: 1, size: 3}""";
    Sampled.of(job(priors, "'sum(x) == 6e12', 'sum(y) == 1'", "square: 'y^2'"))
        .hasMean("square", 1 / 7.0, 1 / 7.0, 1 / 7.0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'normal', mean: 0, sd: '2 * leak'",
        "'gamma', shape: '2 * leak', rate: 1",
        "'uniform', lower: 0, upper: '2 * leak'"
      })
  void refusesAPriorThatAStateShrinksToAPoint(String prior) {
    String json =
        """
        {priors: {leak: {distribution: 'categorical', probabilities: [0.5, 0.5]},
                  rate: {distribution: %s}},
         conditions: ['0.1 ~ normal(rate, 1)']}"""
            .formatted(prior);
    assertThatThrownBy(() -> Sampled.of(json))
        .isInstanceOf(ModelException.class)
        .hasMessageContaining("spread zero");
  }

  @Test
  void metropolisCrossesAJumpInTheLikelihood() {
    Sampled.of(
            """
            {priors: {x: {distribution: 'normal', mean: 0, sd: 1}, y: {distribution: 'exponential', mean: 2}},
             logLikelihood: ['where(x > 0, 0, -1)'], quantities: {positive: 'x > 0'},
             sampling: {method: 'metropolis', stepSize: {x: 2, y: 4}}}""")
        .hasMean("positive", 1 / (1 + Math.exp(-1)))
        .hasMean("y", 2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          "'x + exp(x) == 3'"            | /conditions/0 | c ~ normal(f, sd)
          "'x * (y > 1) == 0'"           | /conditions/0 | c ~ normal(f, sd)
          "'x + y == 1', 'x + y == 2'"   | /conditions/1 | contradicts /conditions/0
          "'x + y > 3', 'x + y < 2'"     | /conditions/1 | contradicts /conditions/0
          "'x + y == -1'"                | /conditions/0 | cannot hold
          "'x == -1'"                    | /conditions/0 | x lies between 0.0 and Infinity
          "'x > 2', 'x < 1'"             | /conditions/1 | leaves no values for x
          "'x == 1', 'y == 1', 'x > y + 1'" | /conditions/2 | already fixed
          "'x * y == -1'"                | /conditions/0 | No values
          """)
  void namesConditionsThatCannotBeMet(String conditions, String pointer, String message) {
    assertThatThrownBy(() -> Sampled.of(job(EXPONENTIALS, conditions, "z: 'x'")))
        .isInstanceOfSatisfying(
            ModelException.class, e -> assertThat(e.pointer()).isEqualTo(pointer))
        .hasMessageContaining(message);
  }
}
