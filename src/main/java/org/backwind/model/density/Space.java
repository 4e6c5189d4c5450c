package org.backwind.model.density;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import org.apache.commons.rng.simple.RandomSource;
import org.backwind.linalg.Matrix;
import org.backwind.model.Layout;
import org.backwind.model.Model;
import org.backwind.model.ModelException;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.conditioning.Conditioning;
import org.backwind.model.conditioning.DiscreteStates;
import org.backwind.model.conditioning.Support;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.jspecify.annotations.Nullable;

/** What is sampled and what is summed out in a model, whichever coordinates are chosen for it. */
public final class Space {
  private static final int PROBES = 48;

  /** Gives the chains something to move when every variable is discrete. */
  private static final Variable SPARE =
      new Variable(
          "spare coordinate",
          Prior.of(Family.NORMAL, Expressions.constant(0), Expressions.constant(1)),
          List.of(""),
          null);

  private final Model model;
  private final Map<String, PriorCorrelation> correlations = new HashMap<>();
  private final Layout own;
  private final Conditioning conditioning;
  private final Layout continuous;
  private final List<Variable> discrete;

  /**
   * Plans how the conditions are met.
   *
   * @throws ModelException if a condition is impossible or cannot be solved exactly
   */
  public Space(Model model) {
    this.model = model;
    for (Variable variable : model.variables()) {
      if (variable.prior().correlation() != null) {
        correlations.put(variable.name(), new PriorCorrelation(variable.prior().correlation()));
      }
    }
    own = Layout.of(model.variables().stream().filter(v -> !isDiscrete(v)).toList());
    requireSpread();
    conditioning = new Conditioning(model, own, this::probes);
    List<Variable> all =
        Stream.concat(own.variables().stream(), conditioning.levels().stream()).toList();
    continuous = Layout.of(all.isEmpty() ? List.of(SPARE) : all);
    discrete =
        Stream.concat(
                model.variables().stream().filter(Space::isDiscrete),
                conditioning.solutions().stream().flatMap(s -> s.branches().stream()))
            .toList();
  }

  /**
   * Plans the conditions and the discrete states, and nothing more.
   *
   * @throws ModelException as the constructor does
   */
  public static void check(Model model) {
    if (!model.conditions().isEmpty() || model.variables().stream().anyMatch(Space::isDiscrete)) {
      var unused = new Space(model);
    }
  }

  private static boolean isDiscrete(Variable variable) {
    return variable.prior().family() == Family.CATEGORICAL;
  }

  /**
   * Refuses a prior that a categorical variable shrinks to a point. It has no density there, so
   * that state would silently drop out of the posterior.
   */
  private void requireSpread() {
    for (Variable variable : own.variables()) {
      List<Expression> parameters = variable.prior().parameters();
      Expression scale =
          switch (variable.prior().family()) {
            case EXPONENTIAL, GAMMA, INVERSE_GAMMA, BETA -> Expressions.concatenate(parameters);
            case NORMAL, LOGNORMAL, STUDENT_T, CAUCHY -> parameters.get(1);
            case UNIFORM -> Expressions.subtract(parameters.get(1), parameters.get(0));
            default -> Expressions.constant(1);
          };
      if (Expressions.variables(scale).stream().allMatch(own::contains)) {
        continue;
      }
      for (Map<String, double[]> probe : probes()) {
        if (Arrays.stream(Expressions.evaluate(scale, probe)).anyMatch(value -> value == 0)) {
          throw ModelException.inPrior(
              variable.name(),
              "A categorical variable can make this prior's spread zero. To switch the variable"
                  + " off, give it a fixed prior and multiply it by the categorical one.");
        }
      }
    }
  }

  /** Points spread a little more widely than the priors. They are the same for every seed. */
  private List<Map<String, double[]>> probes() {
    Parameterisation prior =
        new Parameterisation(
            this, own, new Support(own), v -> false, new BitSet(), Tuning.NONE, null);
    UniformRandomProvider random = RandomSource.XO_SHI_RO_256_PP.create(1L);
    ZigguratSampler.NormalizedGaussian normal = ZigguratSampler.NormalizedGaussian.of(random);
    List<Map<String, double[]>> probes = new ArrayList<>();
    for (int p = 0; p < PROBES; p++) {
      // The first is the priors' centre.
      double spread = p == 0 ? 0 : 1.5;
      Map<String, double[]> values = new HashMap<>();
      for (Variable variable : model.parentsFirst()) {
        if (isDiscrete(variable)) {
          int states = variable.prior().parameters().get(0).size();
          values.put(
              variable.name(), random.ints(variable.size(), 0, states).asDoubleStream().toArray());
        } else {
          values.put(
              Coordinates.reference(variable).name(),
              normal.samples(variable.size()).map(z -> spread * z).toArray());
        }
      }
      for (Variable variable : prior.order()) {
        if (!isDiscrete(variable)) {
          values.put(variable.name(), Expressions.evaluate(prior.of(variable).value(), values));
        }
      }
      probes.add(values);
    }
    return probes;
  }

  public Model model() {
    return model;
  }

  @Nullable PriorCorrelation correlation(Variable variable) {
    return correlations.get(variable.name());
  }

  /** The coordinates of a variable's parents. */
  public BitSet parents(Variable child) {
    return coordinates(child.prior().parents().stream());
  }

  /** Those of them that are in its kernels' lengths. */
  public BitSet lengths(Variable child) {
    return coordinates(
        Stream.ofNullable(child.prior().correlation())
            .flatMap(correlation -> correlation.lengths().stream())
            .flatMap(length -> Expressions.variables(length).stream()));
  }

  private BitSet coordinates(Stream<String> variables) {
    return continuous.elements(variables.filter(continuous::contains).map(model::variable));
  }

  /** Of a variable that has a correlation. The caller must neither change nor close it. */
  public Matrix inverseCorrelation(Variable variable, Map<String, double[]> parents) {
    return Objects.requireNonNull(correlation(variable)).inverse(parents);
  }

  Conditioning conditioning() {
    return conditioning;
  }

  Parameterisation parameterise(Tuning tuning, @Nullable Focus focus) {
    BitSet solved = new BitSet();
    conditioning
        .solutions()
        .forEach(solution -> Arrays.stream(solution.pivots()).forEach(solved::set));
    Parameterisation chosen =
        new Parameterisation(
            this, own, conditioning.support(), conditioning::involves, solved, tuning, focus);
    conditioning.levels().forEach(level -> chosen.addLevel(level, conditioning.probe(level)));
    if (own.size() == 0) {
      chosen.addStandard(SPARE);
    }
    return chosen;
  }

  /**
   * The model's continuous variables and then the levels of its inequalities: one coordinate each.
   */
  public Layout continuous() {
    return continuous;
  }

  /** The distance between the fixed bounds of one of the model's own elements. */
  public double width(int element) {
    return conditioning.support().upper(element) - conditioning.support().lower(element);
  }

  /** How far a value of one of the model's own elements lies from its nearer fixed bound. */
  public double clearance(int element, double value) {
    Support support = conditioning.support();
    return Math.min(value - support.lower(element), support.upper(element) - value);
  }

  /** The categorical variables, and those that pick between the roots of conditions. */
  public List<Variable> discrete() {
    return discrete;
  }

  /** Every joint state of the discrete variables. */
  List<Map<String, double[]>> states() {
    return DiscreteStates.of(discrete);
  }

  /** Whether the density may be infinite at the edge of its support, as where two roots meet. */
  public boolean singular() {
    return conditioning.singular();
  }
}
