package org.backwind.model.density;

import java.util.BitSet;
import java.util.Map;
import org.backwind.model.Variable;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Reference;
import org.jspecify.annotations.Nullable;

/**
 * One variable as a function of its own unbounded coordinates and of its parents.
 *
 * @param logDensity in terms to be summed, what the coordinates add to the prior: log|dx/du|
 * @param withPrior whether that is instead something with the gradient of their whole prior density
 * @param noise the prior's own independent noise, if the variable is made from that
 * @param inverse the coordinates, from the parents and the variable or its noise; not finite
 *     outside the bounds
 * @param noiseScale the prior sd of each element, or of its log, that the coordinates move with;
 *     for sheared coordinates, their own
 */
record Coordinates(
    Expression value,
    Expression logDensity,
    boolean withPrior,
    @Nullable Expression noise,
    Link[] links,
    Expression inverse,
    @Nullable Expression noiseScale) {

  static Reference reference(Variable variable) {
    return Expressions.reference("coordinates of " + variable.name(), variable.size());
  }

  static Reference noise(Variable variable) {
    return Expressions.reference("noise of " + variable.name(), variable.size());
  }

  boolean whitened() {
    return noise != null;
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
        null,
        links,
        Expressions.apply((i, x, d) -> links[i].inverse(x[0]), variable.reference()),
        null);
  }

  static Coordinates centred(Variable variable, Link[] links) {
    return centred(variable, reference(variable), links, Curves.exact(links), new BitSet(), false);
  }

  /** These coordinates, given that their input had a shear added to it. It is in the variables. */
  Coordinates sheared(Expression shear) {
    Expression undone = Expressions.subtract(inverse, shear);
    return new Coordinates(
        value, logDensity, withPrior, null, links, undone, Expressions.constant(1));
  }

  /** The coordinates at which the links give some values. */
  Expression inverseAt(Variable variable, Expression linked) {
    return Expressions.substitute(inverse, Map.of(variable.name(), linked));
  }
}
