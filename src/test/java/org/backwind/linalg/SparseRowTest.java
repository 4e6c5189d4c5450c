package org.backwind.linalg;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SparseRowTest {
  @Test
  void addsUpRepeatedAndUnsortedColumnsAndLeavesOutStoredZeros() {
    SparseMatrix matrix =
        new SparseMatrix(
            2,
            4,
            new int[] {0, 5, 7},
            new int[] {0, 1, 3, 3, 0, 0, 2},
            new double[] {1, 0, 2, 4, 8, 16, 32},
            null);
    SparseRow row = new SparseRow(5);
    row.addShifted(matrix, 0, 1);
    assertThat(row.size()).isEqualTo(2);
    row.addShifted(matrix, 1, 1);
    assertThat(IntStream.range(0, 5).mapToDouble(row::at)).containsExactly(0., 25., 0., 32., 6.);

    row.clear();
    row.addShifted(matrix, 1, 0);
    row.add(2, 1);
    assertThat(IntStream.range(0, 5).mapToDouble(row::at)).containsExactly(16., 0., 33., 0., 0.);
  }
}
