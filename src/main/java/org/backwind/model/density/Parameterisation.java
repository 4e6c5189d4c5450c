package org.backwind.model.density;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.backwind.linalg.Vectors;
import org.backwind.model.Layout;
import org.backwind.model.ModelException;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.conditioning.Support;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;
import org.jspecify.annotations.Nullable;

/** Chooses the coordinates of each continuous variable. */
final class Parameterisation {
  private final Support support;
  private final Layout layout;
  private final Tuning tuning;
  private final BitSet solved;
  private final @Nullable Focus focus;
  private final Map<String, double[]> typical = new HashMap<>();
  private final Map<String, Coordinates> chosen = new LinkedHashMap<>();
  private final List<Wall> walls = new ArrayList<>();

  /** The variables that are their coordinates' links and nothing more. */
  private final Set<String> plain = new HashSet<>();

  /** Those that shear another, and so must stay plain. */
  private final Set<String> shearing = new HashSet<>();

  private final Map<String, Whitened> whitened = new HashMap<>();
  private final List<Variable> order;

  /**
   * @param layout the numbering that {@code support} uses
   * @param pinned the variables whose links must not move, because conditions are solved on them
   * @param solved the elements that those conditions set
   * @param focus where to tabulate the links, if only gradients are wanted
   */
  Parameterisation(
      Space space,
      Layout layout,
      Support support,
      Predicate<Variable> pinned,
      BitSet solved,
      Tuning tuning,
      @Nullable Focus focus) {
    this.focus = focus;
    this.support = support;
    this.layout = layout;
    this.tuning = tuning;
    this.solved = solved;
    for (Variable variable : space.model().parentsFirst()) {
      double[] values = new double[variable.size()];
      if (variable.prior().family() == Family.CATEGORICAL) {
        double[] p = Expressions.evaluate(variable.prior().parameters().get(0), typical);
        Arrays.fill(
            values,
            IntStream.range(0, p.length).reduce((a, b) -> p[b] > p[a] ? b : a).orElseThrow());
      } else {
        Coordinates coordinates =
            choose(
                variable, space.correlation(variable), pinned.test(variable) || tuning.straight());
        chosen.put(variable.name(), coordinates);
        typical.put(Coordinates.reference(variable).name(), values);
        values = Expressions.evaluate(coordinates.value(), typical);
      }
      typical.put(variable.name(), tuning.typical().getOrDefault(variable.name(), values));
    }
    space.model().variables().stream().filter(v -> v.size() > 1).forEach(v -> shear(space, v));
    order =
        space.model().parentsFirst().stream()
            .sorted(Comparator.comparing(variable -> !shearing.contains(variable.name())))
            .toList();
  }

  /** Shears a vector's {@link Intercept}, if it has one. */
  private void shear(Space space, Variable child) {
    Intercept.Rise rise = rise(child);
    if (rise == null) {
      return;
    }
    Set<String> causes = new HashSet<>(Expressions.variables(rise.sampled()));
    causes.remove(Coordinates.reference(child).name());
    Intercept intercept =
        Intercept.of(
            child.prior().parameters().get(0),
            name -> plain.contains(name) && !causes.contains(name) && !shearing.contains(name),
            typical);
    if (intercept != null && plain.containsAll(causes)) {
      Variable parent = space.model().variable(intercept.name());
      Intercept.Rise shear = intercept.shear(rise, parent, of(parent), tuning, typical);
      Expression input = Expressions.add(Coordinates.reference(parent), shear.sampled());
      chosen.put(
          parent.name(), centred(parent, input, of(parent).links(), true).sheared(shear.given()));
      plain.remove(parent.name());
      shearing.addAll(causes);
    }
  }

  /**
   * A whitened variable's is known exactly, for a mean in which the elements count as the data see
   * them. The same for other coordinates would turn the sums that the data fix into cones.
   */
  private Intercept.@Nullable Rise rise(Variable child) {
    Whitened field = whitened.get(child.name());
    if (field == null) {
      return Intercept.Rise.expected(child.prior());
    }
    double[] weights = new double[child.size()];
    Arrays.setAll(
        weights, i -> 1 / Tuning.lookUp(tuning.dataSd(), child, i, Double.POSITIVE_INFINITY));
    double total = Vectors.sum(weights);
    Vectors.scale(1 / total, weights);
    return total > 0 && Double.isFinite(total) ? field.rise(weights) : null;
  }

  /** The model's variables, each after those that its value depends on. */
  List<Variable> order() {
    return order;
  }

  /** Adds the level of an inequality, given what it would be at some points of the prior. */
  void addLevel(Variable level, List<double[]> probes) {
    double[] middle = new double[level.size()];
    double[] spread = new double[level.size()];
    for (int i = 0; i < middle.length; i++) {
      int element = i;
      double[] values =
          probes.stream().mapToDouble(p -> p[element]).filter(Double::isFinite).sorted().toArray();
      double[] quartiles =
          IntStream.of(1, 2, 3)
              .mapToDouble(q -> values.length == 0 ? 0 : values[q * values.length / 4])
              .toArray();
      middle[i] = Tuning.lookUp(tuning.typical(), level, i, quartiles[1]);
      spread[i] = Tuning.lookUp(tuning.spread(), level, i, (quartiles[2] - quartiles[0]) / 2);
      spread[i] = spread[i] > 0 ? spread[i] : 1;
    }
    Tuning guess = Tuning.of(Map.of(level.name(), middle), Map.of(level.name(), spread), Map.of());
    double[] lower =
        Expressions.evaluate(
            Expressions.repeat(level.prior().lowerBounds().get(0), level.size()), typical);
    double[] upper =
        Expressions.evaluate(
            Expressions.repeat(level.prior().upperBounds().get(0), level.size()), typical);
    chosen.put(
        level.name(),
        Coordinates.centred(level, Links.of(level, lower, upper, typical, guess, true)));
  }

  void addStandard(Variable variable) {
    chosen.put(variable.name(), Coordinates.centred(variable, new Link[] {Link.IDENTITY}));
  }

  private Coordinates choose(
      Variable variable, @Nullable PriorCorrelation correlation, boolean pinned) {
    Prior prior = variable.prior();
    double[] lower = layout.elements(variable).mapToDouble(support::lower).toArray();
    double[] upper = layout.elements(variable).mapToDouble(support::upper).toArray();
    Expression from = bound(Operator.MAX, lower, prior.lowerBounds());
    Expression to = bound(Operator.MIN, upper, prior.upperBounds());
    if (pinned) {
      String pointer = ModelException.priorPointer(variable.name());
      walls.add(
          new Wall(
              pointer,
              Expressions.subtract(variable.reference(), from),
              Operator.GREATER_OR_EQUAL));
      // Without a bound above, any prior but a flat one rules out infinity by itself.
      if (prior.family() == Family.FLAT
          || !(to instanceof Constant known
              && Arrays.stream(known.values()).allMatch(Double::isInfinite))) {
        walls.add(
            new Wall(
                pointer,
                Expressions.subtract(to, variable.reference()),
                Operator.GREATER_OR_EQUAL));
      }
      return centred(variable, Links.of(variable, lower, upper, typical, tuning, false), false);
    }
    if (!(from instanceof Constant && to instanceof Constant)) {
      double[] typicalFrom = Expressions.evaluate(from, typical);
      double[] typicalTo = Expressions.evaluate(to, typical);
      for (int i = 0; i < lower.length; i++) {
        if (!(typicalFrom[i] < typicalTo[i])) {
          typicalTo[i] = typicalFrom[i] + (typicalFrom[i] == 0 ? 1 : Math.abs(typicalFrom[i]));
        }
      }
      Link[] links = Links.of(variable, typicalFrom, typicalTo, typical, tuning, false);
      return InferredBounds.follow(
          variable, centred(variable, links, false), from, to, typicalFrom, typicalTo);
    }
    boolean bounded = support.cuts(variable, layout.offset(variable.name()));
    if (correlation != null && !bounded && !tuning.centred().contains(variable.name())) {
      Whitened field =
          new Whitened(
              variable,
              correlation,
              tuning.warps().getOrDefault(variable.name(), List.of()),
              focus != null && focus.rounds());
      whitened.put(variable.name(), field);
      return field.coordinates();
    }
    Link[] links = Links.of(variable, lower, upper, typical, tuning, false);
    if (prior.parents().isEmpty() && correlation == null) {
      plain.add(variable.name());
      return centred(variable, links, true);
    }
    Following following =
        prior.parents().isEmpty() && (bounded || prior.family() != Family.LOGNORMAL)
            ? null
            : Following.parameters(variable, correlation, lower, upper, typical, focus);
    return following != null
        ? following.coordinates(links, (input, own) -> centred(variable, input, own, false), tuning)
        : centred(variable, links, false);
  }

  private static Expression bound(Operator tighter, double[] known, List<Expression> others) {
    Expression bound = Expressions.constant(known);
    for (Expression other : others) {
      bound = Expressions.apply(tighter, bound, other);
    }
    return bound;
  }

  private Coordinates centred(Variable variable, Link[] links, boolean alone) {
    return centred(variable, Coordinates.reference(variable), links, alone);
  }

  /**
   * @param alone whether the variable's prior is a function of its own coordinates and nothing else
   */
  private Coordinates centred(Variable variable, Expression input, Link[] links, boolean alone) {
    Curves curves =
        focus == null
            ? Curves.exact(links)
            : focus.curves(
                links,
                alone ? variable.prior() : Focus.NO_PRIOR,
                layout.elements(variable).toArray());
    BitSet uncounted = solved.get(layout.offset(variable.name()), layout.end(variable));
    return Coordinates.centred(variable, input, links, curves, uncounted, alone && focus != null);
  }

  Coordinates of(Variable variable) {
    return Objects.requireNonNull(chosen.get(variable.name()));
  }

  /** The bounds that the links do not enforce. */
  List<Wall> walls() {
    return walls;
  }
}
