package org.backwind.inference.analytic;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.SparseMatrix;
import org.backwind.linalg.SparseRow;
import org.backwind.linalg.Workspace;
import org.backwind.model.Condition;
import org.backwind.model.Model;
import org.backwind.model.ModelException;
import org.backwind.model.gaussian.Affine;
import org.jspecify.annotations.Nullable;

/**
 * Linear conditions on the innovations, reduced by Gaussian elimination to ones that are
 * independent. A condition that follows from earlier ones is dropped, and one that contradicts them
 * is named.
 */
final class ExactConditions {
  /** A sum this much smaller than its terms is zero but for rounding. */
  private static final double CANCELLED = 1e-12;

  /** Conditions that agree to this many digits, as printed totals do, count as the same. */
  private static final double AGREEMENT = 1e-9;

  private static final int MOST_NAMED = 8;

  private final BlockPrior prior;
  private final List<Row> rows = new ArrayList<>();
  private final List<String> names = new ArrayList<>();
  private final List<String> pointers = new ArrayList<>();

  /**
   * slope·e + constant = 0.
   *
   * @param terms the size of what was summed to give the constant
   * @param sources the conditions that it combines, of which the last is its own
   */
  private record Row(
      SparseMatrix slope,
      double constant,
      double terms,
      int pivot,
      double atPivot,
      BitSet sources) {}

  private ExactConditions(Model model, StatePrior state) {
    prior = state.innovations();
    SparseRow sum = new SparseRow(prior.size());
    SparseRow sizes = new SparseRow(prior.size());
    double[] centre = state.state().constant();
    for (Condition condition : model.conditions()) {
      if (condition instanceof Condition.Exact exact) {
        Affine difference = StatePrior.affine(exact.difference(), state.layout());
        SparseMatrix slope = difference.slope();
        double[] constant = difference.at(centre);
        for (int i = 0; i < difference.size(); i++) {
          pointers.add(exact.pointer());
          names.add(
              difference.size() == 1 ? exact.pointer() : "element " + i + " of " + exact.pointer());
          double terms = Math.abs(difference.constant()[i]);
          for (int entry = slope.start(i); entry < slope.start(i + 1); entry++) {
            add(slope.value(entry), state.state().slope(), slope.column(entry), sum, sizes);
            terms += Math.abs(slope.value(entry) * centre[slope.column(entry)]);
          }
          eliminate(sum, sizes, constant[i], terms);
          sum.clear();
          sizes.clear();
        }
      }
    }
  }

  /** Also weighs the conditions against the prior's correlations, which takes their matrices. */
  static ExactConditions of(Model model, StatePrior state) {
    ExactConditions conditions = new ExactConditions(model, state);
    if (!conditions.rows.isEmpty() && !state.innovations().blocks().isEmpty()) {
      Workspace.run(conditions::dropWhatThePriorImplies);
    }
    return conditions;
  }

  /** Finds the contradictions that need no matrices. */
  static void check(Model model) {
    ExactConditions unused = new ExactConditions(model, StatePrior.of(model));
  }

  Affine affine() {
    return affine(rows);
  }

  /**
   * The conditions that flat elements take part in, as noisy readings. These are constant wherever
   * the conditions hold, so they change no answer, but they make the posterior proper before the
   * conditions are imposed. Their sds are near the spread that they would have without them.
   */
  @Nullable Readings scaffold(Stack readings, StatePrior state) {
    List<Row> withFlats = rows.stream().filter(row -> prior.flat(row.pivot)).toList();
    if (withFlats.isEmpty()) {
      return null;
    }
    double[] variance = readings.after(state.state()).columnInformation();
    Arrays.setAll(variance, j -> 1 / (variance[j] + 1 / (prior.sd(j) * prior.sd(j))));
    double[] sd = new double[withFlats.size()];
    for (int k = sd.length - 1; k >= 0; k--) {
      Row row = withFlats.get(k);
      double spread = spread(row, j -> Double.isInfinite(variance[j]) ? 0 : Math.sqrt(variance[j]));
      sd[k] = spread > 0 ? spread : row.terms > 0 ? row.terms : Math.abs(row.atPivot);
      variance[row.pivot] = Math.min(variance[row.pivot], Math.pow(sd[k] / row.atPivot, 2));
    }
    Affine ofState = affine(withFlats).after(state.innovationsOfState());
    return Readings.independent(Design.of(ofState.slope(), ofState.constant()), sd);
  }

  private Affine affine(List<Row> some) {
    return new Affine(
        some.stream().mapToDouble(Row::constant).toArray(),
        SparseMatrix.stack(some.stream().map(Row::slope).toList(), prior.size()));
  }

  private static void add(
      double factor, SparseMatrix matrix, int row, SparseRow sum, SparseRow sizes) {
    for (int entry = matrix.start(row); entry < matrix.start(row + 1); entry++) {
      sum.add(matrix.column(entry), factor * matrix.value(entry));
      sizes.add(matrix.column(entry), Math.abs(factor * matrix.value(entry)));
    }
  }

  private void eliminate(SparseRow sum, SparseRow sizes, double startConstant, double startTerms) {
    Parallel.checkCancelled();
    double constant = startConstant;
    double terms = startTerms;
    BitSet sources = new BitSet();
    sources.set(names.size() - 1);
    IntPredicate remains = j -> prior.sd(j) > 0 && Math.abs(sum.at(j)) > CANCELLED * sizes.at(j);
    for (Row earlier : rows) {
      if (remains.test(earlier.pivot)) {
        double factor = -sum.at(earlier.pivot) / earlier.atPivot;
        add(factor, earlier.slope, 0, sum, sizes);
        constant += factor * earlier.constant;
        terms += Math.abs(factor) * earlier.terms;
        sources.or(earlier.sources);
      }
    }
    int[] columns =
        IntStream.range(0, sum.size()).map(sum::column).filter(remains).sorted().toArray();
    if (columns.length == 0) {
      checkAgreement(sources, constant, AGREEMENT * terms);
      return;
    }
    // The pivot is the element that the prior leaves freest.
    int pivot =
        Arrays.stream(columns)
            .boxed()
            .max(
                Comparator.comparing(prior::flat)
                    .thenComparingDouble(
                        j -> Math.abs(sum.at(j)) * (prior.flat(j) ? 1 : prior.sd(j))))
            .orElseThrow();
    double[] values = Arrays.stream(columns).mapToDouble(sum::at).toArray();
    SparseMatrix slope =
        new SparseMatrix(1, prior.size(), new int[] {0, columns.length}, columns, values, null);
    rows.add(new Row(slope, constant, terms, pivot, sum.at(pivot), sources));
  }

  /** A singular correlation ties elements together too. A Cholesky factorisation shows where. */
  private void dropWhatThePriorImplies() {
    List<Row> proper = rows.stream().filter(row -> !prior.flat(row.pivot)).toList();
    Matrix covariance = prior.covariance(Matrix.of(affine(proper).slope()));
    Matrix factor = Matrix.zeros(proper.size(), proper.size());
    Matrix gaps = Matrix.zeros(1, proper.size());
    int[] kept = new int[proper.size()];
    int rank = 0;
    for (int i = 0; i < proper.size(); i++) {
      Parallel.checkCancelled();
      Row row = proper.get(i);
      Matrix links = factor.block(rank, rank + 1, 0, rank);
      for (int k = 0; k < rank; k++) {
        links.set(0, k, covariance.get(i, kept[k]));
      }
      Blas.trsm(factor.block(0, rank, 0, rank), links.t());
      double variance = covariance.get(i, i) - links.sumOfSquares();
      double gap = row.constant - Blas.dot(links, 0, gaps.columns(0, rank), 0);
      double scale = Math.max(covariance.get(i, i), Math.pow(spread(row, prior::sd), 2));
      if (variance > CANCELLED * scale) {
        factor.set(rank, rank, Math.sqrt(variance));
        gaps.set(0, rank, gap / Math.sqrt(variance));
        kept[rank++] = i;
      } else {
        BitSet sources = (BitSet) row.sources.clone();
        IntStream.range(0, rank)
            .filter(k -> links.get(0, k) != 0)
            .forEach(k -> sources.or(proper.get(kept[k]).sources));
        checkAgreement(sources, gap, AGREEMENT * row.terms + Math.sqrt(CANCELLED * scale));
        rows.remove(row);
      }
    }
  }

  /** The sd of a row if its elements were independent, with the given sds. */
  private static double spread(Row row, IntToDoubleFunction sd) {
    SparseMatrix slope = row.slope;
    return Math.sqrt(
        IntStream.range(0, slope.entries())
            .mapToDouble(k -> Math.pow(slope.value(k) * sd.applyAsDouble(slope.column(k)), 2))
            .sum());
  }

  private void checkAgreement(BitSet sources, double gap, double tolerance) {
    if (Math.abs(gap) <= tolerance) {
      return;
    }
    int own = sources.length() - 1;
    String others =
        sources.stream()
            .filter(k -> k != own)
            .limit(MOST_NAMED)
            .mapToObj(names::get)
            .collect(Collectors.joining(", "));
    throw new ModelException(
        pointers.get(own),
        others.isEmpty()
            ? "%s cannot hold: whatever values the priors allow, its two sides differ by %.6g"
                .formatted(names.get(own), Math.abs(gap))
            : "%s contradicts %s: given the latter, its two sides differ by %.6g. Remove one, or give it an uncertainty with the ~ form"
                .formatted(names.get(own), others, Math.abs(gap)));
  }
}
