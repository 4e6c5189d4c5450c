package org.backwind.inference.analytic;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.backwind.linalg.SparseMatrix;
import org.backwind.model.Correlation;
import org.backwind.model.Layout;
import org.backwind.model.Model;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.gaussian.Affine;
import org.backwind.model.gaussian.Gaussianity;
import org.backwind.model.gaussian.Nesting;

/**
 * The prior of all variables, as x = μ + T·e. The innovations e are what each variable adds to its
 * prior mean, so they are independent between variables however the means are nested, and each
 * keeps its own Kronecker structure.
 *
 * @param state x as a function of e
 * @param means each element's prior mean given its parents, as a function of x
 */
record StatePrior(Layout layout, Affine state, Affine means, BlockPrior innovations) {
  static StatePrior of(Model model) {
    Layout layout = Layout.of(model.variables());
    double[] sd = new double[layout.size()];
    List<BlockPrior.Block> blocks = new ArrayList<>();
    List<Affine> means = new ArrayList<>();
    for (Variable variable : model.variables()) {
      Prior prior = variable.prior();
      int offset = layout.offset(variable.name());
      boolean flat = prior.family() == Family.FLAT;
      means.add(affine(Nesting.mean(variable), layout));
      for (int i = 0; i < variable.size(); i++) {
        sd[offset + i] = flat ? Double.POSITIVE_INFINITY : known(prior.parameters().get(1), i);
      }
      Correlation correlation = prior.correlation();
      if (correlation != null
          && !correlation.factors().stream().allMatch(Correlation.Identity.class::isInstance)) {
        double[] lengths =
            correlation.lengths().stream().mapToDouble(length -> known(length, 0)).toArray();
        blocks.add(BlockPrior.Block.of(offset, variable.size(), correlation, lengths));
      }
    }
    Affine mean = Affine.stack(means, layout.size());
    return new StatePrior(layout, Nesting.state(mean), mean, new BlockPrior(sd, blocks));
  }

  /** An expression that {@link Gaussianity} has found to be affine. */
  static Affine affine(Expression expression, Layout layout) {
    return Objects.requireNonNull(Affine.of(expression, layout));
  }

  /** An element of an expression that {@link Gaussianity} has found to use no variable. */
  static double known(Expression expression, int element) {
    return ((Constant) expression).at(element);
  }

  /** e as a function of x. */
  Affine innovationsOfState() {
    SparseMatrix slope =
        SparseMatrix.ofRows(
            layout.size(),
            layout.size(),
            (row, j) -> {
              row.add(j, 1);
              row.add(-1, means.slope(), j);
            });
    return new Affine(new double[layout.size()], slope).minus(means.constant());
  }

  /** The prior mean of the innovations: zero, or NaN where there is none. */
  double[] innovationMean() {
    double[] mean = new double[layout.size()];
    Arrays.stream(innovations.flats()).forEach(j -> mean[j] = Double.NaN);
    return mean;
  }
}
