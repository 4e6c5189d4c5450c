package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.Model;
import org.backwind.model.Variable;
import org.backwind.model.density.InducingPoints;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Space;
import org.backwind.model.density.Tuning;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;

/** Chooses the correlated variables to sample in their own values, and not as their noise. */
final class Fields {
  /** Such a variable needs a dense metric, which costs too much past so many unknowns. */
  static final int LARGEST = 2000;

  /**
   * The log sd, for each unknown, that counts as wide if it is inferred. Every link follows it a
   * little amiss.
   */
  private static final double WIDE_PER_UNKNOWN = 1.0 / 1500;

  /**
   * Limits on an element's precision given the others. Past the first, the links bend the prior
   * more than they straighten the data.
   */
  private static final double SUPPLE = 500;

  private static final double INVERTIBLE = 1e4;

  private Fields() {}

  /**
   * @param density with the parents at their typical values, and every variable whitened that can
   *     be
   */
  static Set<String> centred(JointDensity density) {
    return density.whitened().stream()
        .filter(variable -> variable.size() <= LARGEST && suitsCentring(density, variable))
        .map(Variable::name)
        .collect(Collectors.toSet());
  }

  private static boolean suitsCentring(JointDensity density, Variable variable) {
    Space space = density.space();
    Tuning tuning = density.tuning();
    Expression spread = variable.prior().parameters().get(1);
    double[] sd = tuning.each(variable, spread);
    boolean logs = variable.prior().family() == Family.LOGNORMAL;
    boolean known = space.lengths(variable).isEmpty();
    boolean uneven = uneven(space.model(), spread);
    double wide =
        Math.max(
            InducingPoints.WIDE,
            spread instanceof Constant ? 0 : WIDE_PER_UNKNOWN * density.dimension());
    boolean gains =
        known
            && tuning.dataSd().containsKey(variable.name())
            && density.dimension() <= LARGEST
            && (uneven || (logs && Vectors.sum(sd) > wide * sd.length));
    boolean dominated = (logs || uneven || !known) && dataDominate(variable, sd, logs, tuning);
    return (gains || dominated) && stiffest(density, variable) < (dominated ? INVERTIBLE : SUPPLE);
  }

  /** Whether the elements' sds can change apart, which their noise could not follow. */
  private static boolean uneven(Model model, Expression sd) {
    return sd.size() > 1
        && Expressions.variables(sd).stream().map(model::variable).mapToInt(Variable::size).sum()
            > 1;
  }

  private static boolean dataDominate(Variable variable, double[] sd, boolean logs, Tuning tuning) {
    IntPredicate narrowed =
        i ->
            Tuning.lookUp(tuning.dataSd(), variable, i, Double.POSITIVE_INFINITY)
                < sd[i] * (logs ? Tuning.lookUp(tuning.typical(), variable, i, 0) : 1);
    return IntStream.range(0, sd.length).filter(narrowed).count() > sd.length / 3;
  }

  private static double stiffest(JointDensity density, Variable variable) {
    Map<String, double[]> typical = density.tuning().typical();
    double[] precisions =
        Workspace.scoped(() -> density.space().inverseCorrelation(variable, typical).diagonal());
    return Arrays.stream(precisions).max().orElseThrow();
  }
}
