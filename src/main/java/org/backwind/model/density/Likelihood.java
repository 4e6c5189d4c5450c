package org.backwind.model.density;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Panels;
import org.backwind.linalg.Products;
import org.backwind.linalg.RowBlocks;
import org.backwind.linalg.RowOrder;
import org.backwind.linalg.SparseMatrix;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.ErrorModel;
import org.backwind.model.Layout;
import org.backwind.model.Model;
import org.backwind.model.ModelError;
import org.backwind.model.Observations;
import org.backwind.model.PerRow;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Reference;
import org.jspecify.annotations.Nullable;

/**
 * The density of the fitted rows, as a function of one vector of inputs: the sources of the terms,
 * the offset, and then σ, the weight, the degrees of freedom and the timescale where they are
 * unknown.
 *
 * <p>The sensitivity is held as two blocks of columns. P, the scale of the model error, depends on
 * the second alone.
 */
public final class Likelihood {
  /** A parameter of the errors: known values, or the inputs from {@code offset} on. */
  record Parameter(double[] known, int offset) {
    boolean inferred() {
      return offset >= 0;
    }

    double at(double[] inputs, int element) {
      return offset < 0 ? known[element] : inputs[offset + element];
    }

    void addTo(double[] gradient, int element, double derivative) {
      if (offset >= 0) {
        gradient[offset + element] += derivative;
      }
    }
  }

  final Observations observations;

  /** The fitted rows, in the order that is quickest to multiply in. */
  final int[] rows;

  /** The values less all that is known of the prediction. */
  final double[] data;

  final Matrix sensitivity;

  /** Where the second block of columns starts. */
  final int split;

  final Signals<double[]> signals;

  final ModelError.Scale scale;
  final Parameter sigma;
  final int[] sigmaOfRow;

  /** Where each run of rows with one element of σ starts, and then the number of rows. */
  final int[] sigmaRuns;

  final Parameter weight;
  final Parameter degreesOfFreedom;
  final Parameter timescale;
  private final List<Expression> sources = new ArrayList<>();
  private final Information information = new Information(this);

  /** Null if no row is fitted. */
  public static @Nullable Likelihood of(Model model) {
    Observations observations = model.observations();
    return observations == null || observations.fittedRows().length == 0
        ? null
        : new Likelihood(observations);
  }

  private Likelihood(Observations observations) {
    this.observations = observations;
    rows = observations.fittedRows().clone();
    ErrorModel errors = observations.errors();
    ModelError modelError = errors.modelError();
    scale = modelError == null ? ModelError.Scale.CONSTANT : modelError.scale();
    data = Vectors.pick(observations.values(), rows);

    List<Observations.Term> terms = new ArrayList<>(observations.terms());
    PerRow offset = observations.offset();
    if (offset.source() instanceof Constant known) {
      Arrays.setAll(data, i -> data[i] - known.values()[offset.element(rows[i])]);
    } else {
      int[] picks = IntStream.range(0, observations.rows()).map(offset::element).toArray();
      terms.add(
          new Observations.Term(
              "", offset.source(), SparseMatrix.selector(picks, offset.source().size()), null));
    }
    Predicate<Observations.Term> scalesError =
        term ->
            modelError != null
                && scale != ModelError.Scale.CONSTANT
                && modelError.of().contains(term.name()) == (scale == ModelError.Scale.MODELLED);
    terms.sort(Comparator.comparing(scalesError::test));
    split =
        terms.stream()
            .filter(scalesError.negate())
            .mapToInt(term -> term.sensitivity().columns())
            .sum();
    sensitivity =
        Matrix.zeros(
            rows.length, terms.stream().mapToInt(term -> term.sensitivity().columns()).sum());
    terms.forEach(this::load);

    PerRow sd = modelError == null ? PerRow.of(0) : modelError.sd();
    sigma = parameter(sd.source());
    // A covariance is read in the rows' own order, and costs far more than the products do.
    if (errors.covariance() == null) {
      int[] order = RowOrder.arrange(sensitivity, Arrays.stream(rows).map(sd::element).toArray());
      int[] fitted = rows.clone();
      double[] values = data.clone();
      Arrays.setAll(rows, i -> fitted[order[i]]);
      Arrays.setAll(data, i -> values[order[i]]);
    }
    signals = new Signals<>(sensitivity, split, Panels::inDoubles);
    sigmaOfRow = Arrays.stream(rows).map(sd::element).toArray();
    sigmaRuns =
        IntStream.rangeClosed(0, rows.length)
            .filter(i -> i == 0 || i == rows.length || sigmaOfRow[i] != sigmaOfRow[i - 1])
            .toArray();
    weight = parameter(errors.weight());
    degreesOfFreedom =
        parameter(
            Objects.requireNonNullElse(
                errors.degreesOfFreedom(), Expressions.constant(Double.POSITIVE_INFINITY)));
    ModelError.Persistence persistence = modelError == null ? null : modelError.persistence();
    timescale = parameter(persistence == null ? Expressions.constant(0) : persistence.timescale());
  }

  private void load(Observations.Term term) {
    int columns = term.sensitivity().columns();
    Matrix block = sensitivity.columns(size(), size() + columns);
    double[] origin = term.origin();
    sources.add(Expressions.repeat(term.source(), columns));
    RowBlocks.forEach(
        term.sensitivity(),
        0,
        observations.rows(),
        (first, count, values) -> {
          for (int k = 0; k < count; k++) {
            int i = Arrays.binarySearch(rows, first + k);
            if (i >= 0) {
              block.putRow(i, values, k * columns);
              for (int j = 0; origin != null && j < columns; j++) {
                data[i] += values[k * columns + j] * origin[j];
              }
            }
          }
        });
  }

  private Parameter parameter(Expression source) {
    if (source instanceof Constant known) {
      return new Parameter(known.values(), -1);
    }
    int offset = size();
    sources.add(source);
    return new Parameter(new double[0], offset);
  }

  double sigmaAt(double[] inputs, int row) {
    return sigma.at(inputs, sigmaOfRow[row]);
  }

  void addToSigma(double[] gradient, int row, double derivative) {
    sigma.addTo(gradient, sigmaOfRow[row], derivative);
  }

  /**
   * The Fisher information about the inputs at a point, or at an earlier one where it was much the
   * same. It is lent, to be read until the next call.
   */
  public Matrix information(double[] inputs) {
    return information.near(inputs, false);
  }

  /** Makes {@link #information} exact at a point. */
  public void renewInformation(double[] inputs) {
    information.near(inputs, true);
  }

  /** The gradient of the log likelihood by the inputs, at one point. */
  public double[] score(double[] inputs) {
    double[][] score = new double[1][inputs.length];
    Workspace.run(
        () -> new LikelihoodEvaluator(this, 1).evaluate(new double[][] {inputs}, null, score));
    return score[0];
  }

  /** The residuals at one point. */
  Residuals residuals(double[] inputs) {
    return residuals(inputs, signalsAt(inputs));
  }

  /** The same, from its signals. */
  Residuals residuals(double[] inputs, double[][] signal) {
    Residuals residuals = new Residuals(this);
    residuals.set(inputs, signal[0], signal[1]);
    return residuals;
  }

  /** Each block's signal at one point. */
  double[][] signalsAt(double[] inputs) {
    double[][][] lanes = new double[2][1][rows()];
    Workspace.run(() -> signals.new Products(1).apply(new double[][] {inputs}, lanes));
    return new double[][] {lanes[0][0], lanes[1][0]};
  }

  /** How many entries of the sensitivity a product reads. */
  public long entries() {
    return signals.entries();
  }

  /** The inputs, part by part. */
  public List<Expression> sources() {
    return sources;
  }

  Expression inputs() {
    return Expressions.concatenate(sources);
  }

  /** For each input, the element that it is, or −1 if it is not simply an element. */
  public int[] owners(Layout layout) {
    return sources.stream()
        .flatMapToInt(
            source -> {
              int first =
                  source instanceof Reference variable && layout.contains(variable.name())
                      ? layout.offset(variable.name())
                      : -1;
              return IntStream.range(0, source.size()).map(i -> first < 0 ? -1 : first + i);
            })
        .toArray();
  }

  /** Whether an input is part of the prediction, and not a parameter of the errors. */
  public boolean predicts(int input) {
    return input < sensitivity.columns();
  }

  /** Whether σ or the weight is unknown. */
  public boolean infersScale() {
    return sigma.inferred() || weight.inferred();
  }

  /** The number of inputs. */
  public int size() {
    return sources.stream().mapToInt(Expression::size).sum();
  }

  public int rows() {
    return rows.length;
  }

  /** Whether the second block has any columns. If not, its signal is zero and has no derivative. */
  boolean hasSecond() {
    return split < sensitivity.columns();
  }

  boolean correlated() {
    ModelError modelError = observations.errors().modelError();
    return observations.errors().covariance() != null
        || (modelError != null && modelError.persistence() != null);
  }
}
