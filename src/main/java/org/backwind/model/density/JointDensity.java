package org.backwind.model.density;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.backwind.linalg.Vectors;
import org.backwind.model.Condition;
import org.backwind.model.Layout;
import org.backwind.model.Model;
import org.backwind.model.Variable;
import org.backwind.model.conditioning.Conditioning;
import org.backwind.model.conditioning.Solution;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Reference;
import org.jspecify.annotations.Nullable;

/**
 * A model's log density over unbounded coordinates, one for each continuous element. It is the sum
 * of the observations' likelihood and of one expression, here called the prior, that holds all the
 * rest: priors, Jacobians and conditions.
 */
public final class JointDensity {
  private final Space space;
  private final @Nullable Likelihood likelihood;
  private final Tuning tuning;
  private final boolean smoothed;
  private final Parameterisation coordinates;

  /** Each continuous variable as a function of the coordinates and the discrete state. */
  private final Map<String, Expression> values = new HashMap<>();

  /** The coordinates that a condition has made idle, by setting their element outright. */
  private final BitSet idle = new BitSet();

  private final Expression prior;
  private final Expression inputs;
  private final List<Map<String, double[]>> states;

  public JointDensity(Space space, @Nullable Likelihood likelihood, Tuning tuning) {
    this(space, likelihood, tuning, false, null);
  }

  private JointDensity(
      Space space,
      @Nullable Likelihood likelihood,
      Tuning tuning,
      boolean smoothed,
      @Nullable Focus focus) {
    this.smoothed = smoothed;
    this.space = space;
    this.likelihood = likelihood;
    this.tuning = tuning;
    states = space.states();
    coordinates = space.parameterise(tuning, focus);
    Conditioning conditioning = space.conditioning();
    List<Expression> solved = new ArrayList<>();
    for (Variable variable : variables()) {
      if (conditioning.involves(variable) || !space.model().variables().contains(variable)) {
        values.put(variable.name(), coordinates.of(variable).value());
      }
    }
    conditioning.solutions().forEach(solution -> apply(solution, solved, focus));
    // A variable's value and its density share its links, which must not be evaluated twice.
    Map<Expression, Expression> rebuilt = new HashMap<>();
    UnaryOperator<Expression> resolveOnce = part -> Expressions.substitute(part, values, rebuilt);
    for (Variable variable : coordinates.order()) {
      if (!space.discrete().contains(variable) && !values.containsKey(variable.name())) {
        values.put(variable.name(), resolveOnce.apply(coordinates.of(variable).value()));
      }
    }
    // A wall has no gradient.
    List<Expression> terms =
        new ArrayList<>(
            focus == null ? walls().stream().map(Wall::logDensity).toList() : List.of());
    terms.addAll(terms());
    solved.add(resolveOnce.apply(total(terms)));
    prior = total(solved);
    inputs = likelihood == null ? Expressions.constant(0) : resolveOnce.apply(likelihood.inputs());
  }

  public JointDensity retuned(Tuning other) {
    return new JointDensity(space, likelihood, other, smoothed, null);
  }

  /**
   * In the same coordinates, but without the conditions' Jacobians if they can be infinite, as
   * where two roots meet. Modes and curvatures are taken from this.
   */
  public JointDensity smoothed() {
    return space.singular() ? new JointDensity(space, likelihood, tuning, true, null) : this;
  }

  /** Undoes {@link #smoothed}. */
  public JointDensity whole() {
    return smoothed ? new JointDensity(space, likelihood, tuning) : this;
  }

  /** A stand-in that gives only gradients, and those cheaply. */
  JointDensity tabulated(Focus focus) {
    return new JointDensity(space, likelihood, tuning, smoothed, focus);
  }

  private void apply(Solution solution, List<Expression> terms, @Nullable Focus focus) {
    Layout layout = space.continuous();
    int[] pivots = solution.pivots();
    double[][] weights = solution.weights();
    Expression result = resolve(solution.target());
    if (!smoothed) {
      terms.add(resolve(solution.logJacobian()));
    }
    if (weights != null) {
      Link[] links = Arrays.stream(pivots).mapToObj(this::link).toArray(Link[]::new);
      double[] dataSd = lookUp(tuning.dataSd(), pivots, Double.POSITIVE_INFINITY);
      result =
          Projection.of(
              pick(pivots),
              result,
              links,
              weights,
              dataSd,
              lookUp(tuning.typical(), pivots, Double.NaN),
              focus == null ? null : Vectors.pick(focus.sd(), pivots));
      terms.add(Expressions.gather(result, pivots.length));
    } else {
      terms.add(PriorDensity.standardNormal(pick(pivots)));
      Arrays.stream(pivots).forEach(idle::set);
    }
    values.putAll(Solution.replace(layout, this::value, pivots, result));
  }

  private double[] lookUp(Map<String, double[]> known, int[] elements, double otherwise) {
    Layout layout = space.continuous();
    return Arrays.stream(elements)
        .mapToDouble(e -> Tuning.lookUp(known, layout.owner(e), layout.position(e), otherwise))
        .toArray();
  }

  private Expression pick(int[] elements) {
    return Expressions.gather(
        variables().stream().<Expression>map(Coordinates::reference).toList(), elements);
  }

  /** The terms that are written in the variables themselves. */
  private List<Expression> terms() {
    List<Expression> terms = new ArrayList<>();
    for (Variable variable : variables()) {
      Coordinates own = coordinates.of(variable);
      terms.add(own.logDensity());
      if (!own.withPrior()) {
        terms.addAll(PriorDensity.of(variable, space.correlation(variable)));
      }
    }
    space.discrete().forEach(variable -> terms.addAll(PriorDensity.of(variable, null)));
    for (Condition condition : space.model().conditions()) {
      if (condition instanceof Condition.Noisy noisy) {
        terms.add(
            PriorDensity.of(
                noisy.family(), Expressions.constant(noisy.data()), noisy.parameters()));
      } else if (condition instanceof Condition.LogLikelihood own) {
        terms.add(own.terms());
      }
    }
    return terms;
  }

  List<Wall> walls() {
    return Stream.concat(
            space.conditioning().walls().stream().map(Wall::of), coordinates.walls().stream())
        .toList();
  }

  /**
   * The coordinates of the parents of vectors. The density grows without bound as a parent squeezes
   * its children, or spreads them until their noise costs nothing, so a search for the mode must
   * leave them alone.
   *
   * @param all false to leave out those whose children all follow them
   */
  public BitSet parents(boolean all) {
    BitSet parents = new BitSet();
    for (Variable child : variables()) {
      if (child.size() > 1) {
        parents.or(all || !follows(child) ? space.parents(child) : space.lengths(child));
      }
    }
    return parents;
  }

  /** A bounded variable's pulls ignore its correlation. */
  private boolean follows(Variable child) {
    return coordinates.of(child).whitened()
        || (coordinates.of(child).noiseScale() != null
            && (space.correlation(child) == null || tuning.centred().contains(child.name())));
  }

  /** Whether any coordinates are warped, or follow their parents to a degree that can be tuned. */
  public boolean follows() {
    return !tuning.warps().isEmpty()
        || variables().stream().anyMatch(variable -> coordinates.of(variable).noiseScale() != null)
        || whitened().stream().anyMatch(variable -> !variable.prior().parents().isEmpty());
  }

  /** The correlated variables that are made from their priors' noise. */
  public List<Variable> whitened() {
    return variables().stream().filter(variable -> coordinates.of(variable).whitened()).toList();
  }

  /** Their coordinates. */
  public BitSet noise() {
    return space.continuous().elements(whitened().stream());
  }

  /** Whether a coordinate moves a variable that a condition is solved on. */
  public boolean conditioned(int coordinate) {
    return !idle(coordinate) && space.conditioning().involves(space.continuous().owner(coordinate));
  }

  private static Expression total(List<Expression> terms) {
    Stream<Expression> sums =
        Stream.concat(Stream.of(Expressions.constant(0)), terms.stream().map(Expressions::sum));
    return Expressions.sum(Expressions.concatenate(sums.toList()));
  }

  /** An expression in the variables, rewritten in the coordinates and the discrete state. */
  Expression resolve(Expression expression) {
    return Expressions.substitute(expression, values);
  }

  Expression value(Variable variable) {
    return values.getOrDefault(variable.name(), variable.reference());
  }

  /** Adds to a position's values the noise of its whitened variables, which they may not tell. */
  void addNoise(double[] position, Map<String, double[]> point) {
    for (Variable variable : whitened()) {
      Map<String, double[]> known = new HashMap<>(point);
      known.put(
          Coordinates.reference(variable).name(),
          Vectors.pick(position, space.continuous().elements(variable).toArray()));
      point.put(
          Coordinates.noise(variable).name(),
          Expressions.evaluate(Objects.requireNonNull(coordinates.of(variable).noise()), known));
    }
  }

  /**
   * The coordinates at which the variables have the given values.
   *
   * @param previous the same point under another tuning, for any noise that the values lack
   */
  public double[] locate(Map<String, double[]> point, double[] previous) {
    double[] position = previous.clone();
    for (Variable variable : variables()) {
      Coordinates own = coordinates.of(variable);
      if (!own.whitened() || point.containsKey(Coordinates.noise(variable).name())) {
        int first = space.continuous().offset(variable.name());
        double[] u = Expressions.evaluate(own.inverse(), point);
        for (int i = 0; i < u.length; i++) {
          position[first + i] = Double.isFinite(u[i]) && !idle.get(first + i) ? u[i] : 0;
        }
      }
    }
    return position;
  }

  /**
   * The prior sd at a point of each element that follows its parents, in the space it follows in.
   */
  public Map<String, double[]> noiseScales(Map<String, double[]> point) {
    Map<String, double[]> scales = new HashMap<>();
    for (Variable variable : variables()) {
      Expression scale = coordinates.of(variable).noiseScale();
      if (scale != null) {
        scales.put(
            variable.name(),
            Expressions.evaluate(Expressions.repeat(scale, variable.size()), point));
      }
    }
    return scales;
  }

  /** Whether an element is its coordinate's link, with nothing else to move it. */
  boolean linked(int coordinate) {
    Variable owner = space.continuous().owner(coordinate);
    return owner.prior().parents().isEmpty()
        && coordinates.of(owner).noiseScale() == null
        && owner.prior().correlation() == null
        && !space.conditioning().involves(owner);
  }

  Link link(int coordinate) {
    Layout layout = space.continuous();
    return coordinates.of(layout.owner(coordinate)).links()[layout.position(coordinate)];
  }

  /** How fast a coordinate's link changes its element. */
  public double slope(int coordinate, double at) {
    double[] slope = new double[2];
    link(coordinate).value(at, slope);
    return Math.abs(slope[0]);
  }

  /** Whether an element is linear in its coordinate, so that no step is too long for the link. */
  public boolean linear(int coordinate) {
    return link(coordinate).shape() == Link.Shape.LINE;
  }

  /** Whether a coordinate's prior is flat, and so gives it no scale. */
  public boolean flat(int coordinate) {
    return space.continuous().owner(coordinate).prior().family() == Family.FLAT;
  }

  /** Whether a condition sets a coordinate's element outright. */
  public boolean idle(int coordinate) {
    return idle.get(coordinate);
  }

  /**
   * The coordinates of variables that are uncorrelated and in no formula. Each term of the prior
   * and each input of the likelihood depends on at most one of them.
   */
  public BitSet separable() {
    return space
        .continuous()
        .elements(leaves().stream().filter(leaf -> leaf.prior().correlation() == null));
  }

  /** The variables in their own values that would be separable but for their correlation. */
  public List<Variable> fields() {
    return leaves().stream().filter(leaf -> tuning.centred().contains(leaf.name())).toList();
  }

  /** The continuous variables that are in no formula. */
  private List<Variable> leaves() {
    Model model = space.model();
    List<Expression> formulas = new ArrayList<>();
    model.conditions().forEach(condition -> formulas.addAll(condition.expressions()));
    if (likelihood != null) {
      likelihood.sources().stream().filter(s -> !(s instanceof Reference)).forEach(formulas::add);
    }
    Set<String> used = new HashSet<>();
    formulas.forEach(formula -> used.addAll(Expressions.variables(formula)));
    model.variables().forEach(variable -> used.addAll(variable.prior().parents()));
    return model.variables().stream()
        .filter(v -> space.continuous().contains(v.name()) && !used.contains(v.name()))
        .toList();
  }

  /** Whether the rows see the variables themselves, and no variable depends on another. */
  public boolean direct() {
    return space.model().conditions().isEmpty()
        && space.discrete().isEmpty()
        && variables().stream().allMatch(v -> v.prior().parents().isEmpty())
        && (likelihood == null
            || likelihood.sources().stream().allMatch(Reference.class::isInstance));
  }

  private List<Variable> variables() {
    return space.continuous().variables();
  }

  public int dimension() {
    return space.continuous().size();
  }

  public Space space() {
    return space;
  }

  public Tuning tuning() {
    return tuning;
  }

  public @Nullable Likelihood likelihood() {
    return likelihood;
  }

  Expression prior() {
    return prior;
  }

  Expression inputs() {
    return inputs;
  }

  List<Map<String, double[]>> states() {
    return states;
  }
}
