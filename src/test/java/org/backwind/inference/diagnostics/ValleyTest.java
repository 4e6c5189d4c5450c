package org.backwind.inference.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class ValleyTest {
  private final Random random = new Random(1);

  /** Of 16 chains of 200 draws, each of which repeats the last with some chance. */
  private @Nullable Valley valley(ToDoubleFunction<Random> distribution, double rejection) {
    double[] draws =
        DoubleStream.iterate(
                distribution.applyAsDouble(random),
                last -> random.nextDouble() < rejection ? last : distribution.applyAsDouble(random))
            .limit(16 * 200)
            .toArray();
    return Convergence.of(draws, 0, 1, 16, 200).valley();
  }

  @Test
  void oneModeOfAnyShapeHasNone() {
    List<ToDoubleFunction<Random>> shapes =
        List.of(
            Random::nextGaussian,
            Random::nextExponential,
            r -> r.nextDouble(-1, 1),
            r -> Math.exp(r.nextDouble(10)),
            r -> Math.exp(3 * r.nextGaussian()),
            r -> Math.tan(Math.PI * r.nextDouble()));
    for (ToDoubleFunction<Random> shape : shapes) {
      for (int replicate = 0; replicate < 200; replicate++) {
        assertThat(valley(shape, 0)).isNull();
        assertThat(valley(shape, 0.5)).isNull();
      }
    }
  }

  @Test
  void categoriesAreNotModes() {
    assertThat(valley(r -> r.nextInt(3), 0)).isNull();
  }

  @Test
  void liesBetweenTwoNormals() {
    Valley valley = valley(r -> r.nextGaussian() + (r.nextBoolean() ? -4 : 4), 0.2);
    assertThat(Objects.requireNonNull(valley).at()).isBetween(-2.0, 2.0);
  }

  @Test
  void aLightRemoteModeIsFound() {
    Valley valley =
        valley(
            r -> r.nextDouble() < 0.05 ? 1200 + 200 * r.nextGaussian() : Math.exp(r.nextGaussian()),
            0.2);
    assertThat(Objects.requireNonNull(valley).at()).isBetween(20.0, 600.0);
  }
}
