package org.backwind.inference.query;

import static org.backwind.linalg.Dense.assertClose;

import java.util.Random;
import org.backwind.linalg.Dense;
import org.backwind.linalg.MatrixSource;
import org.backwind.model.simulation.HeapProducts;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UpdatedProductsTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 3, 20})
  void aSecondProductIsAsIfComputedAfresh(int changed) {
    Random random = new Random(changed);
    MatrixSource matrix = Dense.source(Dense.random(random, 2000, 40));
    double[] before = Dense.random(random, 5 * 40);
    double[] after = before.clone();
    random.ints(changed, 0, after.length).forEach(k -> after[k] = 0);

    UpdatedProducts products = new UpdatedProducts();
    assertClose(products.of(matrix, before), HeapProducts.of(matrix, before), 0);
    assertClose(products.of(matrix, after), HeapProducts.of(matrix, after), 1e-14);
  }
}
