package org.backwind.inference.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import org.backwind.inference.diagnostics.Convergence.Statistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConvergenceTest {
  enum Form {
    PLAIN,
    HEAVY,
    BINARY,
    ROUNDED;

    double of(double x) {
      return switch (this) {
        case PLAIN -> x;
        case HEAVY -> Math.exp(40 * x);
        case BINARY -> x > 0.3 ? 1 : 0;
        case ROUNDED -> Math.floor(4 * x);
      };
    }
  }

  /** The expected values are those of ArviZ 0.23.4 for the same autoregressive chains. */
  @ParameterizedTest
  @CsvSource({
    "16, 100, 0.3, 0, PLAIN, 891.27722027, 1260.5633703, 1.0059029861, 0.010004595284, 0.34055002826",
    "4, 501, 0.9, 0, PLAIN, 116.50689427, 232.39904428, 1.0304344278, 0.060459680905, 0.63399631667",
    "4, 400, -0.7, 0, PLAIN, 5126.5919722, 1393.2347489, 0.99909077154, 0.0058428252402, 0.44410623183",
    "4, 600, 0.5, 1, PLAIN, 7.7421785691, 31.741518169, 1.484078019, 0.21332219516, 0.86048079332",
    "8, 250, 0.6, 0, HEAVY, 513.73430885, 887.90846818, 1.0084176387, 1.2774181269e+13, 2610610.7461",
    "8, 250, 0.6, 0, BINARY, 723.24778975, 723.24778975, 1.0015697824, 0.01521492415, 1",
    "8, 251, 0.6, 0, ROUNDED, 577.37680839, 1009.3533872, 1.0066008028, 0.060772532138, 1",
    "2, 7, 0.2, 0, PLAIN, 12.950174953, 12.950174953, 1.0614733762, 0.089792591149, 0.31477677191",
  })
  void matchesArviz(
      int chains,
      int length,
      double persistence,
      double firstChainShift,
      Form form,
      double bulkEss,
      double tailEss,
      double rhat,
      double mcse,
      double quantile) {
    double[] values = new double[chains * length * 3];
    long state = 1;
    for (int chain = 0; chain < chains; chain++) {
      double x = 0;
      for (int draw = 0; draw < length; draw++) {
        state = state * 48271 % Integer.MAX_VALUE;
        x = persistence * x + ((double) state / Integer.MAX_VALUE - 0.5);
        values[(chain * length + draw) * 3 + 1] = form.of(x + (chain == 0 ? firstChainShift : 0));
      }
    }
    Statistics s = Convergence.ofElements(values, chains, length)[1];

    double[] expected = {bulkEss, tailEss, rhat, mcse, quantile};
    double[] actual = {s.bulkEss(), s.tailEss(), s.rhat(), s.mcse(), s.quantiles()[3]};
    for (int k = 0; k < expected.length; k++) {
      assertThat(actual[k]).isCloseTo(expected[k], within(1e-9 * Math.abs(expected[k])));
    }
    assertThat(Convergence.of(values, 1, 3, chains, length).rhat()).isEqualTo(s.rhat());
  }

  @Test
  void sortsValuesOfAnyScale() {
    Random random = new Random(1);
    double[] values =
        DoubleStream.generate(() -> Math.pow(10, random.nextInt(600) - 300) * random.nextInt(9) - 1)
            .limit(5000)
            .toArray();
    Ordering ordering = Ordering.of(values);
    assertThat(ordering.sorted()).isEqualTo(Arrays.stream(values).sorted().toArray());
    assertThat(Arrays.stream(ordering.positions()).mapToDouble(i -> values[i]).toArray())
        .isEqualTo(ordering.sorted());
  }

  @Test
  void roundingErrorIsConstantAndSmallValuesAreNot() {
    ToDoubleFunction<Random> fixedSum =
        r -> {
          double x = 3 * r.nextGaussian();
          return x + (0.9 - x);
        };
    assertThat(sample(fixedSum).constant()).isTrue();
    assertThat(sample(fixedSum).ess()).isNaN();
    assertThat(sample(r -> fixedSum.applyAsDouble(r) - 0.9).constant()).isTrue();
    assertThat(sample(r -> 1e-20 * r.nextGaussian()).constant()).isFalse();
    assertThat(sample(r -> 1e9 + r.nextGaussian()).constant()).isFalse();
    assertThat(sample(r -> r.nextInt(2)).constant()).isFalse();
    assertThat(sample(r -> Math.log(r.nextGaussian())).defined()).isFalse();
  }

  @Test
  void findsTheMode() {
    assertThat(sample(r -> 5 + r.nextGaussian()).mode()).isCloseTo(5, within(0.1));
    assertThat(sample(r -> Math.exp(r.nextGaussian())).mode()).isCloseTo(1 / Math.E, within(0.05));
    assertThat(sample(Random::nextExponential).mode()).isCloseTo(0, within(0.002));
    assertThat(sample(random -> -Math.abs(random.nextGaussian())).mode())
        .isCloseTo(0, within(0.002));
    assertThat(sample(r -> r.nextExponential() + r.nextExponential()).mode())
        .isCloseTo(1, within(0.15));
    assertThat(sample(r -> r.nextGaussian() + (r.nextInt(3) == 0 ? -8 : 0)).mode())
        .isCloseTo(0, within(0.4));
    assertThat(sample(r -> Math.min(3, r.nextInt(5))).mode()).isEqualTo(3);
  }

  private static Statistics sample(ToDoubleFunction<Random> draw) {
    Random random = new Random(1);
    double[] values = DoubleStream.generate(() -> draw.applyAsDouble(random)).limit(8000).toArray();
    return Convergence.of(values, 0, 1, 16, 500);
  }
}
