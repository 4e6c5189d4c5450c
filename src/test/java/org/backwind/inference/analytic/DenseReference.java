package org.backwind.inference.analytic;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.backwind.inference.Draws;
import org.backwind.linalg.Dense;
import org.backwind.model.Condition;
import org.backwind.model.ErrorModel;
import org.backwind.model.Model;
import org.backwind.model.ModelError;
import org.backwind.model.Observations;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.gaussian.DenseCorrelation;

/**
 * The textbook posterior, with every matrix multiplied out and inverted. It finds the model's
 * slopes by evaluating its expressions, and shares no linear algebra with the engine.
 */
public final class DenseReference {
  public final double[] mean;
  public final double[][] covariance;
  public final double[][] averagingKernel;
  public final double priorCost;
  public final double misfit;

  /** The log density of the values and conditions, less ½·log 2π for each flat element. */
  public final double logJoint;

  private final List<Variable> state;
  private final Map<String, double[]> given;
  private final int n;
  private double[][] precision;
  private double[] pull;
  private double logScale;

  /** The function x ↦ constant + slope·x. */
  public record Linear(double[] constant, double[][] slope) {
    public double[] at(double[] x) {
      return Dense.plus(constant, 1, Dense.times(slope, x));
    }

    public double[][] covariance(double[][] ofState) {
      return Dense.times(Dense.times(slope, ofState), Dense.transpose(slope));
    }
  }

  /** A factor N(residual(x); 0, covariance) of the density. */
  private record Factor(Linear residual, double[][] covariance) {
    double cost(double[] x) {
      return Dense.dot(residual.at(x), Dense.times(Dense.inverse(covariance), residual.at(x)));
    }

    double[][] weighted() {
      return Dense.times(Dense.transpose(residual.slope), Dense.inverse(covariance));
    }
  }

  /** The state is all the variables that are not given. */
  public DenseReference(Model model, Map<String, double[]> given) {
    this.given = given;
    state = model.variables().stream().filter(v -> !given.containsKey(v.name())).toList();
    n = state.stream().mapToInt(Variable::size).sum();
    precision = new double[n][n];
    pull = new double[n];
    List<Factor> priors =
        state.stream().filter(v -> v.prior().family() != Family.FLAT).map(this::prior).toList();
    Observations observations = Objects.requireNonNull(model.observations());
    Factor data =
        observations.fittedRows().length == 0
            ? null
            : data(observations, observations.fittedRows());
    List<Factor> factors = new ArrayList<>(priors);
    Stream.ofNullable(data).forEach(factors::add);
    List<Expression> exact = new ArrayList<>();
    for (Condition condition : model.conditions()) {
      if (condition instanceof Condition.Exact equation) {
        exact.add(equation.difference());
      } else if (condition instanceof Condition.Noisy noisy) {
        Expression residual =
            Expressions.subtract(noisy.parameters().get(0), Expressions.constant(noisy.data()));
        factors.add(
            new Factor(
                linear(residual),
                scaled(Dense.identity(residual.size()), noisy.parameters().get(1))));
      }
    }
    for (Factor factor : factors) {
      precision = Dense.plus(precision, 1, Dense.times(factor.weighted(), factor.residual.slope));
      pull = Dense.plus(pull, -1, Dense.times(factor.weighted(), factor.residual.constant));
      logScale += Dense.logDeterminant(factor.covariance);
    }
    // Lagrange multipliers border the precision with the exact conditions.
    Linear held =
        exact.isEmpty()
            ? new Linear(new double[0], new double[0][])
            : linear(Expressions.concatenate(exact));
    int size = n + held.constant.length;
    double[][] bordered = new double[size][size];
    double[] right = Arrays.copyOf(pull, size);
    for (int i = 0; i < size; i++) {
      for (int j = 0; j < n; j++) {
        bordered[i][j] = bordered[j][i] = i < n ? precision[i][j] : held.slope[i - n][j];
      }
      right[i] = i < n ? right[i] : -held.constant[i - n];
    }
    double[][] inverse = Dense.inverse(bordered);
    double[] x = Arrays.copyOf(Dense.times(inverse, right), n);
    mean = x;
    covariance =
        Arrays.stream(inverse).limit(n).map(row -> Arrays.copyOf(row, n)).toArray(double[][]::new);
    averagingKernel =
        data == null
            ? new double[n][n]
            : Dense.times(covariance, Dense.times(data.weighted(), data.residual.slope));
    priorCost = priors.stream().mapToDouble(factor -> factor.cost(x)).sum();
    misfit = data == null ? 0 : data.cost(x);
    double cost = factors.stream().mapToDouble(factor -> factor.cost(x)).sum();
    logJoint =
        -0.5
            * (cost
                + logScale
                + Dense.logDeterminant(bordered)
                + observations.fittedRows().length * Math.log(2 * Math.PI));
  }

  public Linear linear(Expression expression) {
    return linear(x -> evaluate(expression, x));
  }

  /** The modelled values of some rows. */
  public Linear modelled(Observations observations, int[] rows) {
    return linear(
        x -> {
          double[] offset = evaluate(observations.offset().source(), x);
          double[] values =
              Arrays.stream(rows)
                  .mapToDouble(i -> offset[observations.offset().element(i)])
                  .toArray();
          for (Observations.Term term : observations.terms()) {
            double[] source = evaluate(term.source(), x);
            source = term.origin() == null ? source : Dense.plus(source, -1, term.origin());
            double[] row = new double[source.length];
            for (int k = 0; k < rows.length; k++) {
              term.sensitivity().read(rows[k], 1, row);
              values[k] += Dense.dot(row, source);
            }
          }
          return values;
        });
  }

  /** The covariance of some rows' errors, with the weight. */
  public double[][] errors(Observations observations, int[] rows) {
    ErrorModel errors = observations.errors();
    ModelError model = errors.modelError();
    double[] sigma = model == null ? new double[0] : known(model.sd().source());
    double weight = known(errors.weight())[0];
    double timescale =
        model == null || model.persistence() == null
            ? 0
            : known(model.persistence().timescale())[0];
    double[][] r = new double[rows.length][rows.length];
    double[] measurement = new double[observations.rows()];
    for (int a = 0; a < rows.length; a++) {
      int i = rows[a];
      Arrays.setAll(measurement, j -> j == i ? errors.sd()[i] * errors.sd()[i] : 0);
      if (errors.covariance() != null) {
        errors.covariance().read(i, 1, measurement);
      }
      for (int b = 0; b < rows.length; b++) {
        int j = rows[b];
        r[a][b] = measurement[j] / weight;
        if (model != null) {
          ModelError.Persistence p = model.persistence();
          double linked =
              p == null || p.series()[i] != p.series()[j]
                  ? 0
                  : Math.exp(-Math.abs(p.hours()[i] - p.hours()[j]) / timescale);
          double product =
              model.variance(i, sigma[model.sd().element(i)], errors.sd()[i])
                  * model.variance(j, sigma[model.sd().element(j)], errors.sd()[j]);
          r[a][b] += (i == j ? 1 : linked) * Math.sqrt(product) / weight;
        }
      }
    }
    return r;
  }

  private Factor data(Observations observations, int[] rows) {
    Linear modelled = modelled(observations, rows);
    double[] values = Arrays.stream(rows).mapToDouble(i -> observations.values()[i]).toArray();
    return new Factor(
        new Linear(Dense.plus(modelled.constant, -1, values), modelled.slope),
        errors(observations, rows));
  }

  private Factor prior(Variable variable) {
    Prior prior = variable.prior();
    double[][] correlation =
        prior.correlation() == null
            ? Dense.identity(variable.size())
            : DenseCorrelation.of(prior.correlation(), given);
    return new Factor(
        linear(Expressions.subtract(variable.reference(), prior.parameters().get(0))),
        scaled(correlation, prior.parameters().get(1)));
  }

  private double[][] scaled(double[][] correlation, Expression spread) {
    double[] sd = known(Expressions.repeat(spread, correlation.length));
    for (int i = 0; i < sd.length; i++) {
      for (int j = 0; j < sd.length; j++) {
        correlation[i][j] *= sd[i] * sd[j];
      }
    }
    return correlation;
  }

  private Linear linear(UnaryOperator<double[]> function) {
    double[] constant = function.apply(new double[n]);
    double[][] columns =
        Arrays.stream(Dense.identity(n))
            .map(unit -> Dense.plus(function.apply(unit), -1, constant))
            .toArray(double[][]::new);
    return new Linear(constant, Dense.transpose(columns));
  }

  private double[] known(Expression expression) {
    return Expressions.evaluate(expression, given);
  }

  private double[] evaluate(Expression expression, double[] x) {
    Map<String, double[]> values = new HashMap<>(given);
    int at = 0;
    for (Variable variable : state) {
      values.put(variable.name(), Arrays.copyOfRange(x, at, at + variable.size()));
      at += variable.size();
    }
    return Expressions.evaluate(expression, values);
  }

  /** Asserts that the draws' means and covariances lie within five standard errors of these. */
  public void assertDrawn(Draws draws) {
    int count = draws.count();
    double[][] centred = new double[n][count];
    int j = 0;
    for (Variable variable : state) {
      for (int i = 0; i < variable.size(); i++, j++) {
        for (int k = 0; k < count; k++) {
          centred[j][k] = draws.of(variable.name())[k * variable.size() + i] - mean[j];
        }
      }
    }
    double rounding = 1e-12 * Arrays.stream(Dense.diagonal(covariance)).max().orElseThrow();
    for (int a = 0; a < n; a++) {
      double average = Arrays.stream(centred[a]).average().orElseThrow();
      assertThat(average * average).isLessThan(25 * covariance[a][a] / count + rounding);
      for (int b = 0; b <= a; b++) {
        double error = Dense.dot(centred[a], centred[b]) / count - covariance[a][b];
        double variance =
            Math.abs(covariance[a][a] * covariance[b][b] + covariance[a][b] * covariance[a][b])
                / count;
        assertThat(Math.abs(error)).isLessThan(5 * Math.sqrt(variance) + rounding);
      }
    }
  }
}
