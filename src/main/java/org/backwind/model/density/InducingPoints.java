package org.backwind.model.density;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Tiled;
import org.backwind.model.Correlation;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * Gives some elements of a whitened lognormal the {@link Link}s of independent ones, which keep the
 * sums that the data constrain straight. The others remain their noise given those. The elements
 * are well seen, and far enough apart that links hardly bend the prior between them.
 */
public final class InducingPoints extends Warp {
  /**
   * In a lognormal's noise, the sums that the data constrain are curved, and the more so the
   * greater its log sd. Straightening them pays from this sd on.
   */
  public static final double WIDE = 0.45;

  /** The data are weighed at so many times an element's typical value, where they are stiffer. */
  private static final double UPPER_TAIL = 3.3;

  /** The least that a point's share may be, times its prior variance given the points before it. */
  private static final double LEAST_GAIN = 0.1;

  private static final int MOST = 500;

  /** Of the points times the elements. Each takes up to 80 bytes of the heap. */
  private static final int MOST_ENTRIES = 2_000_000;

  /** One element, with its prior's parameters and its z-score at the typical point. */
  private record Candidate(int element, double mean, double sd, double z, double dataSd) {
    /** The data's share of its log's precision. */
    double share() {
      return 1 / (1 + Math.pow(dataSd / (UPPER_TAIL * sd * Math.exp(mean + sd * z)), 2));
    }

    /** To its z-score. It is the identity, to first order, at the typical point. */
    Link link() {
      double origin = (Math.log(Links.lognormalKnee(dataSd, sd)) - mean) / sd;
      Link bare = new Link(Link.Shape.LOG_SOFTPLUS, origin, 1 / sd, 0, 0, 1);
      double at = bare.inverse(z);
      double[] slope = new double[2];
      bare.value(at, slope);
      return new Link(bare.shape(), origin, 1 / sd, 0, at - z / slope[0], 1 / slope[0]);
    }
  }

  private final Link[] links;

  /**
   * @param rows of the correlation's root, one for each point
   */
  private InducingPoints(Matrix rows, Link[] links) {
    super(rows, duals(rows));
    this.links = links;
  }

  private static Matrix duals(Matrix rows) {
    Matrix correlation = Tiled.symmetricProduct(rows, rows);
    Cholesky.factor(correlation);
    Matrix duals = rows.copy();
    Cholesky.solve(correlation, duals);
    return duals;
  }

  /**
   * How many a variable can get. An intercept would move the elements away from their links' knees,
   * and an inferred length away from the rows.
   */
  public static int most(Variable variable) {
    Prior prior = variable.prior();
    Correlation correlation = prior.correlation();
    boolean suits =
        prior.family() == Family.LOGNORMAL
            && correlation != null
            && correlation.lengths().stream().allMatch(Constant.class::isInstance)
            && !Intercept.possible(prior);
    return suits ? Math.min(MOST, Math.min(variable.size(), MOST_ENTRIES / variable.size())) : 0;
  }

  /** Greedily, by a Cholesky factorisation with pivoting. Null if none would help. */
  public static @Nullable InducingPoints choose(Space space, Variable variable, Tuning tuning) {
    List<Candidate> candidates = most(variable) == 0 ? List.of() : candidates(variable, tuning);
    if (candidates.isEmpty()) {
      return null;
    }
    Matrix rows =
        Objects.requireNonNull(space.correlation(variable))
            .rootRows(candidates.stream().mapToInt(Candidate::element).toArray());
    Matrix gains = Tiled.symmetricProduct(rows, rows);
    double[] weights = candidates.stream().mapToDouble(each -> Math.sqrt(each.share())).toArray();
    gains.scaleRows(weights);
    gains.scaleColumns(weights);
    Cholesky.Pivoted pivoted = Cholesky.pivoted(gains, LEAST_GAIN);
    int[] chosen = Arrays.copyOf(pivoted.order(), Math.min(most(variable), pivoted.rank()));
    return new InducingPoints(
        rows.pickRows(chosen),
        Arrays.stream(chosen).mapToObj(k -> candidates.get(k).link()).toArray(Link[]::new));
  }

  private static List<Candidate> candidates(Variable variable, Tuning tuning) {
    List<Expression> shape = variable.prior().parameters();
    double[] mean = tuning.each(variable, shape.get(0));
    double[] sd = tuning.each(variable, shape.get(1));
    double[] z = tuning.each(variable, PriorDensity.standardised(variable));
    return IntStream.range(0, variable.size())
        .mapToObj(
            i ->
                new Candidate(
                    i,
                    mean[i],
                    sd[i],
                    z[i],
                    Tuning.lookUp(tuning.dataSd(), variable, i, Double.POSITIVE_INFINITY)))
        .filter(each -> each.sd > WIDE && each.share() > LEAST_GAIN)
        .sorted(Comparator.comparingDouble(each -> -each.share()))
        .limit(2L * most(variable))
        .toList();
  }

  @Override
  Mapped map(Expression combinations) {
    Expression linked = new Linked(combinations, Curves.exact(links), new BitSet());
    return new Mapped(Expressions.leading(linked), Expressions.gather(linked, links.length));
  }

  @Override
  Expression unmap(Expression combinations) {
    return Expressions.apply((i, x, d) -> links[i].inverse(x[0]), combinations);
  }
}
