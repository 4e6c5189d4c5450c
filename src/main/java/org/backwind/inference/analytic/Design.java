package org.backwind.inference.analytic;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Products;
import org.backwind.linalg.SparseMatrix;
import org.backwind.linalg.SparseRow;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.Layout;
import org.backwind.model.Observations;
import org.backwind.model.expression.Expressions;
import org.backwind.model.gaussian.Affine;

/**
 * The function x ↦ J·x + c = Σ sensitivity · source(x) + known, for some rows of the sensitivities.
 * J is never formed. As a source, it reads as the matrix [J | c].
 *
 * @param picks the rows, in ascending order
 * @param known one value for each picked row
 * @param width the length of x
 */
public record Design(List<Term> terms, int[] picks, double[] known, int width)
    implements MatrixSource {
  private static final ThreadLocal<double[]> BUFFER = ThreadLocal.withInitial(() -> new double[0]);

  /** Receives one row of J, which is reused afterwards, and its element of c. */
  @FunctionalInterface
  interface RowVisitor {
    void visit(int row, SparseRow slope, double constant);
  }

  static Design of(MatrixSource slope, double[] constant) {
    int width = slope.columns();
    Term term = Term.of(slope, Affine.part(0, width, width));
    return new Design(List.of(term), IntStream.range(0, slope.rows()).toArray(), constant, width);
  }

  /** The modelled value of every row of the observations. */
  public static Design of(Observations observations, Layout layout) {
    List<Term> terms = new ArrayList<>();
    for (Observations.Term term : observations.terms()) {
      Affine source =
          StatePrior.affine(
              Expressions.repeat(term.source(), term.sensitivity().columns()), layout);
      terms.add(
          Term.of(
              term.sensitivity(), term.origin() == null ? source : source.minus(term.origin())));
    }
    int[] rows = IntStream.range(0, observations.rows()).toArray();
    int[] elements = Arrays.stream(rows).map(observations.offset()::element).toArray();
    Affine offset = StatePrior.affine(observations.offset().source(), layout);
    if (offset.slope().entries() > 0) {
      Affine varying = new Affine(new double[offset.size()], offset.slope());
      terms.add(Term.of(SparseMatrix.selector(elements, offset.size()), varying));
    }
    double[] known = Vectors.pick(offset.constant(), elements);
    return new Design(terms, rows, known, layout.size());
  }

  /** Of a design with every row: modelled less observed values, for some rows. */
  public Design less(double[] observed, int[] rows) {
    return new Design(
        terms, rows, Arrays.stream(rows).mapToDouble(i -> known[i] - observed[i]).toArray(), width);
  }

  /** Some of the picked rows, by their numbers in the sensitivities. */
  public Design only(int[] rows) {
    return new Design(
        terms,
        rows,
        Arrays.stream(rows).mapToDouble(i -> known[Arrays.binarySearch(picks, i)]).toArray(),
        width);
  }

  /** The same where the observed values are those that x would give. */
  Design lessModelledAt(double[] x, int[] rows) {
    List<Term> centred =
        terms.stream().map(t -> t.with(t.source().minus(t.source().at(x)))).toList();
    return new Design(centred, rows, new double[rows.length], width);
  }

  /** The function x ↦ J·x. */
  Design slope() {
    return lessModelledAt(new double[width], picks);
  }

  /** The function z ↦ this(inner(z)). */
  public Design after(Affine inner) {
    List<Term> composed = terms.stream().map(t -> t.with(t.source().after(inner))).toList();
    return new Design(composed, picks, known, inner.slope().columns());
  }

  /** This design without the terms that depend on none of the given elements. */
  Design touching(IntPredicate element) {
    Predicate<SparseMatrix> touches =
        slope -> IntStream.range(0, slope.entries()).map(slope::column).anyMatch(element);
    return new Design(
        terms.stream().filter(t -> touches.test(t.source().slope())).toList(), picks, known, width);
  }

  boolean sparse() {
    return terms.stream().allMatch(Term::sparse);
  }

  double entries() {
    return terms.stream().mapToDouble(Term::entries).sum();
  }

  double[] at(double[] x) {
    double[] values = known.clone();
    for (Term term : picks.length == 0 ? List.<Term>of() : terms) {
      double[] signal = term.at(x);
      Arrays.setAll(values, k -> values[k] + signal[picks[k]]);
    }
    return values;
  }

  /** Adds the rows J·v to {@code into}. */
  void addTimes(Matrix vectors, Matrix into) {
    for (Term term : terms) {
      Workspace.run(
          () -> {
            Matrix source =
                term.offset() >= 0
                    ? placeOf(term, vectors)
                    : Products.times(term.source().slope(), vectors);
            Matrix signal = Products.times(term.matrix().get(), source);
            Blas.axpy(1, everyRow(term) ? signal : Products.times(selector(term), signal), into);
          });
    }
  }

  /** Adds the rows Jᵀ·v to {@code into}. */
  void addTransposeTimes(Matrix vectors, Matrix into) {
    for (Term term : terms) {
      Workspace.run(
          () -> {
            Matrix all =
                everyRow(term) ? vectors : Products.transposeTimes(selector(term), vectors);
            Matrix source = Products.transposeTimes(term.matrix().get(), all);
            if (term.offset() >= 0) {
              Blas.axpy(1, source, placeOf(term, into));
            } else {
              Blas.axpy(1, Products.transposeTimes(term.source().slope(), source), into);
            }
          });
    }
  }

  /** Visits the rows {@code [from, to)} in order, on the calling thread. */
  void forEachRow(int from, int to, RowVisitor visitor) {
    if (from >= to) {
      return;
    }
    List<TermReader> readers =
        terms.stream()
            .map(t -> new TermReader(t, picks[to - 1] + 1, new double[TermReader.bufferSize(t)]))
            .toList();
    SparseRow slope = new SparseRow(width);
    for (int k = from; k < to; k++) {
      Parallel.checkCancelled();
      double constant = known[k];
      for (TermReader reader : readers) {
        constant += reader.addTo(picks[k], slope);
      }
      visitor.visit(k, slope, constant);
      slope.clear();
    }
  }

  @Override
  public int rows() {
    return picks.length;
  }

  @Override
  public int columns() {
    return width + 1;
  }

  @Override
  public void read(int firstRow, int rowCount, double[] into) {
    Arrays.fill(into, 0, rowCount * columns(), 0);
    for (int k = 0; k < rowCount; k++) {
      into[k * columns() + width] = known[firstRow + k];
    }
    int filledUpTo = 0;
    for (Term term : rowCount == 0 ? List.<Term>of() : terms) {
      if (BUFFER.get().length < TermReader.bufferSize(term)) {
        BUFFER.set(new double[TermReader.bufferSize(term)]);
      }
      TermReader reader = new TermReader(term, picks[firstRow + rowCount - 1] + 1, BUFFER.get());
      boolean empty = term.offset() >= filledUpTo;
      for (int k = 0; k < rowCount; k++) {
        double constant = reader.addTo(picks[firstRow + k], into, k * columns(), empty);
        into[k * columns() + width] += constant;
      }
      filledUpTo =
          term.offset() < 0 ? width : Math.max(filledUpTo, term.offset() + term.source().size());
    }
  }

  private boolean everyRow(Term term) {
    return picks.length == term.given().rows();
  }

  private SparseMatrix selector(Term term) {
    return SparseMatrix.selector(picks, term.given().rows());
  }

  private static Matrix placeOf(Term term, Matrix vectors) {
    return vectors.columns(term.offset(), term.offset() + term.source().size());
  }
}
