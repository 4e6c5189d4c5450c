package org.backwind.model.density;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import org.backwind.model.ModelException;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;
import org.backwind.model.expression.Reference;
import org.jspecify.annotations.Nullable;

/**
 * One variable as a function of its own unbounded coordinates and of its parents.
 *
 * @param logDensity in terms to be summed, what the coordinates add to the prior: log|dx/du|
 * @param withPrior whether that is instead something with the gradient of their whole prior density
 * @param whitened whether the coordinates are the prior's own independent noise
 * @param inverse the coordinates, from the variable and its parents; not finite outside the bounds
 * @param noiseScale the prior sd of each element, or of its log, that the coordinates move with;
 *     for sheared coordinates, their own
 */
record Coordinates(
    Expression value,
    Expression logDensity,
    boolean withPrior,
    boolean whitened,
    Link[] links,
    Expression inverse,
    @Nullable Expression noiseScale) {

  static Reference reference(Variable variable) {
    return Expressions.reference("coordinates of " + variable.name(), variable.size());
  }

  /**
   * Coordinates that map to the variable through fixed links, whatever its parents do.
   *
   * @param input what the links are applied to
   * @param solved the elements that a condition sets, whose links then do not count
   * @param withPrior whether the curves have the prior folded in
   */
  static Coordinates centred(
      Variable variable,
      Expression input,
      Link[] links,
      Curves curves,
      BitSet solved,
      boolean withPrior) {
    Expression linked = new Linked(input, curves, solved);
    Expression value = Expressions.leading(linked);
    return new Coordinates(
        value,
        Expressions.gather(linked, links.length),
        withPrior,
        false,
        links,
        Expressions.apply((i, x, d) -> links[i].inverse(x[0]), variable.reference()),
        null);
  }

  static Coordinates centred(Variable variable, Link[] links) {
    return centred(variable, reference(variable), links, Curves.exact(links), new BitSet(), false);
  }

  /** These coordinates, given that their input had a shear added to it. */
  Coordinates sheared(Expression shear) {
    Expression undone = Expressions.subtract(inverse, shear);
    return new Coordinates(
        value, logDensity, withPrior, false, links, undone, Expressions.constant(1));
  }

  /** The coordinates at which the links give some values. */
  Expression inverseAt(Variable variable, Expression linked) {
    return Expressions.substitute(inverse, Map.of(variable.name(), linked));
  }

  /**
   * A correlated normal or lognormal as mean + sd · root · noise.
   *
   * @param rough whether the root may be rounded
   */
  static Coordinates whitened(Variable variable, PriorCorrelation correlation, boolean rough) {
    Prior prior = variable.prior();
    Reference noise = reference(variable);
    Expression field = correlation.colour(noise, rough);
    Expression value =
        Expressions.add(
            prior.parameters().get(0), Expressions.multiply(prior.parameters().get(1), field));
    if (prior.family() == Family.LOGNORMAL) {
      value = Expressions.apply(Operator.EXP, value);
    }
    Link[] links = new Link[variable.size()];
    Arrays.fill(links, Link.IDENTITY);
    Expression logDensity = PriorDensity.standardNormal(noise);
    Expression sd = prior.parameters().get(1);
    if (!Expressions.variables(sd).isEmpty()) {
      // As in any other coordinates, there is no density where the sd is not positive.
      Wall positive = new Wall(ModelException.priorPointer(variable.name()), sd, Operator.GREATER);
      logDensity = Expressions.add(logDensity, Expressions.sum(positive.logDensity()));
    }
    return new Coordinates(value, logDensity, true, true, links, noise, null);
  }
}
