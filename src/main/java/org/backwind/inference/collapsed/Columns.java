package org.backwind.inference.collapsed;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.inference.analytic.Design;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Gram;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.SparseMatrix;
import org.backwind.model.Layout;
import org.backwind.model.Observations;
import org.backwind.model.Variable;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.gaussian.Affine;
import org.backwind.model.gaussian.Nesting;

/**
 * The fitted rows' residuals as [J | C]·[e; t], where e holds the parts' innovations and the tail t
 * holds the hyperparameters that act linearly, and then 1.
 *
 * @param state the variables of the layout as a function of e and those hyperparameters
 */
record Columns(List<Part> parts, Expression tail, Layout layout, Affine state, Design design) {
  static Columns of(Observations observations, List<Part> parts, List<Variable> linear) {
    Layout layout =
        Layout.of(Stream.concat(parts.stream().map(Part::variable), linear.stream()).toList());
    List<Expression> means = new ArrayList<>();
    parts.forEach(part -> means.add(Nesting.mean(part.variable())));
    linear.forEach(variable -> means.add(Expressions.constant(new double[variable.size()])));
    Affine state =
        Nesting.state(Objects.requireNonNull(Affine.of(Expressions.concatenate(means), layout)));
    List<Expression> tail = new ArrayList<>(linear.stream().map(Variable::reference).toList());
    tail.add(Expressions.constant(1));
    Design design =
        Design.of(observations, layout).less(observations.values(), observations.fittedRows());
    return new Columns(parts, Expressions.concatenate(tail), layout, state, design.after(state));
  }

  int offset(Part part) {
    return layout.offset(part.variable().name());
  }

  int unknowns() {
    return design.columns() - tail.size();
  }

  Matrix of(Part part, Matrix rows) {
    return rows.columns(offset(part), offset(part) + part.size());
  }

  /** Multiplies each part's columns by its shape and, if it is diagonal, by its root. */
  Matrix colour(Matrix rows) {
    for (Part part : parts) {
      of(part, rows).scaleColumns(part.shape());
      if (part.diagonal()) {
        part.root().get().applyTransposed(of(part, rows));
      }
    }
    return rows;
  }

  /** The whole Gram matrix of the coloured columns, from rows that are already whitened. */
  Matrix gram(MatrixSource rows) {
    Matrix gram = Gram.of(rows, done -> {});
    gram.mirrorLower();
    colour(colour(gram).t());
    return gram;
  }

  /** Whether the rows tell the flat elements apart well enough for the normal equations. */
  boolean determinesFlats() {
    int[] flats =
        parts.stream()
            .filter(Part::flat)
            .flatMapToInt(p -> IntStream.range(offset(p), offset(p) + p.size()))
            .toArray();
    if (flats.length == 0 || flats.length > design.rows()) {
      return flats.length == 0;
    }
    Affine embedding =
        new Affine(
            new double[layout.size()], SparseMatrix.selector(flats, layout.size()).transpose());
    try (Matrix gram = Gram.of(design.after(embedding), done -> {})) {
      Matrix factor = gram.block(0, flats.length, 0, flats.length);
      return Cholesky.factor(factor) && Cholesky.condition(factor) < 1e10;
    }
  }
}
