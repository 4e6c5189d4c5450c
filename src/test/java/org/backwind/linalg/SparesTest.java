package org.backwind.linalg;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SparesTest {
  /** One job's numbers must never show in another's matrix. */
  @Test
  void aMatrixInReusedMemoryStartsAtZeroAndIsItsOwn() {
    Parallel.forEach(
        40,
        task -> {
          int columns = 500 - task % 7;
          double[] row = new double[columns];
          Arrays.fill(row, task + 1);
          try (Matrix first = Matrix.zeros(300, columns);
              Matrix second = Matrix.zeros(300, columns)) {
            assertThat(first.isZero()).isTrue();
            IntStream.range(0, 300).forEach(i -> first.putRow(i, row));
            assertThat(second.isZero()).isTrue();
            assertThat(first.toArray()).containsOnly(task + 1);
          }
        });
  }
}
