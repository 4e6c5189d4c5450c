package org.backwind.model.simulation;

import static org.backwind.model.expression.Expressions.constant;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.backwind.linalg.MatrixSource;
import org.backwind.model.Correlation;
import org.backwind.model.Derived;
import org.backwind.model.ErrorModel;
import org.backwind.model.KernelShape;
import org.backwind.model.Model;
import org.backwind.model.ModelError;
import org.backwind.model.Observations;
import org.backwind.model.PerRow;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.jspecify.annotations.Nullable;

/** A small network of hourly sites that see a vector {@code flux}, for tests to vary. */
public final class Problem {
  public static final List<String> SITES = List.of("A", "B", "C");

  public final int rows;
  public final int size;
  public final double[] sensitivity;
  public final Expression flux;
  public final Expression total;

  private final List<Variable> others = new ArrayList<>();
  private final List<Derived> totals = new ArrayList<>();
  private final List<Derived> quantities = new ArrayList<>();
  private Prior prior = Prior.of(Family.NORMAL, constant(1), constant(0.5));
  private double sd = 1;
  private IntPredicate use = row -> true;
  private Expression weight = constant(1);
  private @Nullable ModelError modelError;
  private @Nullable Expression degreesOfFreedom;

  /** Row i belongs to site i % 3, at hour i / 3. */
  public Problem(int rows, int size) {
    this.rows = rows;
    this.size = size;
    Random random = new Random(7);
    sensitivity = random.doubles((long) rows * size).map(u -> 6 * u * u * u).toArray();
    flux = Expressions.reference("flux", size);
    total = Expressions.product(MatrixSource.of(1, size, filled(size, 1)), flux);
    total("all", total);
  }

  public static Variable variable(String name, int size, Prior prior) {
    return new Variable(name, prior, labels(size), null);
  }

  public static Derived derived(String name, Expression expression) {
    return new Derived(name, expression, labels(expression.size()), null);
  }

  public static Model priorsOnly(Variable... variables) {
    return new Model(List.of(variables), null, List.of(), List.of(), List.of());
  }

  /** Points on a line, one unit apart, with the correlation exp(−distance / length). */
  public static Correlation chain(int size, Expression length) {
    double[][] points =
        IntStream.range(0, size).mapToObj(i -> new double[] {i}).toArray(double[][]::new);
    return new Correlation(
        List.of(new Correlation.Kernel(KernelShape.EXPONENTIAL, length, points)));
  }

  public static double[] filled(int size, double value) {
    double[] values = new double[size];
    Arrays.fill(values, value);
    return values;
  }

  private static List<String> labels(int size) {
    return IntStream.range(0, size).mapToObj(Integer::toString).toList();
  }

  public Problem prior(Prior ofFlux) {
    prior = ofFlux;
    return this;
  }

  public Problem sd(double measurementSd) {
    sd = measurementSd;
    return this;
  }

  public Problem use(IntPredicate used) {
    use = used;
    return this;
  }

  public Problem weight(Expression value) {
    weight = value;
    return this;
  }

  public Problem studentT(double nu) {
    degreesOfFreedom = constant(nu);
    return this;
  }

  public Problem total(String name, Expression expression) {
    totals.add(derived(name, expression));
    return this;
  }

  public Problem quantity(String name, Expression expression) {
    quantities.add(derived(name, expression));
    return this;
  }

  /** Adds a single-valued variable. */
  public Expression unknown(String name, Family family, double... parameters) {
    Expression[] constants =
        Arrays.stream(parameters).mapToObj(Expressions::constant).toArray(Expression[]::new);
    others.add(variable(name, 1, Prior.of(family, constants)));
    return Expressions.reference(name, 1);
  }

  public Problem modelError(Expression sigma, ModelError.Scale scale, @Nullable Expression hours) {
    ModelError.Persistence persistence =
        hours == null
            ? null
            : new ModelError.Persistence(
                hours, IntStream.range(0, rows).map(row -> row % 3).toArray(), times(1));
    modelError =
        new ModelError(
            new PerRow(sigma, null), scale, Set.of("flux"), 2, new double[rows], persistence);
    return this;
  }

  private double[] times(double unitsPerHour) {
    return IntStream.range(0, rows)
        .map(row -> row / 3)
        .mapToDouble(h -> h * unitsPerHour)
        .toArray();
  }

  public Model design() {
    return model(filled(rows, Double.NaN), true);
  }

  public Model observed(double[] values) {
    return model(values, false);
  }

  public Simulator.Simulation simulate(long seed) {
    return Simulator.simulate(design(), Map.of(), seed);
  }

  private Model model(double[] values, boolean design) {
    boolean[] used = new boolean[rows];
    IntStream.range(0, rows).forEach(row -> used[row] = use.test(row));
    String[] sites =
        IntStream.range(0, rows).mapToObj(row -> SITES.get(row % 3)).toArray(String[]::new);
    Observations observations =
        new Observations(
            List.of(
                new Observations.Term(
                    "flux", flux, MatrixSource.of(rows, size, sensitivity), null)),
            values,
            used,
            design,
            PerRow.of(100),
            new ErrorModel(filled(rows, sd), null, weight, degreesOfFreedom, modelError),
            new Observations.Labels(sites, times(3600), "ppb"));
    List<Variable> variables = new ArrayList<>(List.of(variable("flux", size, prior)));
    variables.addAll(others);
    return new Model(
        variables, observations, List.copyOf(totals), List.copyOf(quantities), List.of());
  }
}
