package org.backwind.model.gaussian;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.backwind.linalg.SparseMatrix;
import org.backwind.model.Layout;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Elementwise;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Gather;
import org.backwind.model.expression.Operator;
import org.backwind.model.expression.Product;
import org.backwind.model.expression.Reduction;
import org.backwind.model.expression.Reference;
import org.jspecify.annotations.Nullable;

/** Finds the affine form of an expression, from its leaves upward. */
final class AffineAnalysis {
  /** Repeating a dense row, as in {@code x - mean(x)}, can fill a slope. This many take 400 MB. */
  private static final long MOST_REPEATED_ENTRIES = 1 << 25;

  private final Layout layout;
  private final Map<Expression, Affine> forms = new HashMap<>();
  private final Set<Expression> varying = new HashSet<>();

  AffineAnalysis(Layout layout) {
    this.layout = layout;
  }

  @Nullable Affine of(Expression expression) {
    for (Expression node : Expressions.nodes(List.of(expression))) {
      if ((node instanceof Reference reference && layout.contains(reference.name()))
          || node.arguments().stream().anyMatch(varying::contains)) {
        varying.add(node);
        Affine form = analyse(node);
        if (form == null) {
          return null;
        }
        forms.put(node, form);
      }
    }
    Affine form = form(expression);
    return IntStream.range(0, form.slope().entries())
            .allMatch(k -> Double.isFinite(form.slope().value(k)))
        ? form
        : null;
  }

  private Affine form(Expression node) {
    if (varying.contains(node)) {
      return Objects.requireNonNull(forms.get(node));
    }
    double[] values = new double[node.size()];
    Arrays.setAll(values, i -> node instanceof Constant known ? known.at(i) : Double.NaN);
    return new Affine(values, SparseMatrix.zeros(node.size(), layout.size()));
  }

  private @Nullable Affine analyse(Expression node) {
    if (node instanceof Reference reference) {
      return Affine.part(layout.offset(reference.name()), node.size(), layout.size());
    } else if (node instanceof Gather gather) {
      Affine sources =
          Affine.stack(node.arguments().stream().map(this::form).toList(), layout.size());
      return select(sources, gather.positions());
    } else if (node instanceof Product product) {
      Affine matrix = new Affine(new double[node.size()], SparseMatrix.of(product.matrix()));
      return matrix.after(form(node.arguments().get(0)));
    } else if (node instanceof Reduction reduction && reduction.kind() == Reduction.Kind.SUM) {
      Affine terms = form(node.arguments().get(0));
      SparseMatrix ones =
          SparseMatrix.ofRows(
              1,
              terms.size(),
              (row, i) -> IntStream.range(0, terms.size()).forEach(j -> row.add(j, 1)));
      return new Affine(new double[1], ones).after(terms);
    } else if (node instanceof Elementwise elementwise
        && elementwise.function() instanceof Operator operator) {
      return elementwise(operator, node.size(), node.arguments());
    }
    return null;
  }

  private @Nullable Affine elementwise(Operator operator, int size, List<Expression> arguments) {
    Expression a = arguments.get(0);
    Expression b = arguments.get(Math.min(1, arguments.size() - 1));
    return switch (operator) {
      case ADD -> combine(size, a, i -> 1, b, i -> 1);
      case SUBTRACT -> combine(size, a, i -> 1, b, i -> -1);
      case NEGATE -> scale(size, a, i -> -1);
      case MULTIPLY ->
          a instanceof Constant factor
              ? scale(size, b, factor::at)
              : b instanceof Constant factor ? scale(size, a, factor::at) : null;
      case DIVIDE -> b instanceof Constant divisor ? scale(size, a, i -> 1 / divisor.at(i)) : null;
      case POWER ->
          b instanceof Constant power && Arrays.stream(power.values()).allMatch(p -> p == 1)
              ? scale(size, a, i -> 1)
              : null;
      case WHERE ->
          a instanceof Constant test
              ? combine(
                  size,
                  b,
                  i -> Math.abs(Math.signum(test.at(i))),
                  arguments.get(2),
                  i -> test.at(i) == 0 ? 1 : 0)
              : null;
      default -> null;
    };
  }

  private @Nullable Affine scale(int size, Expression a, IntToDoubleFunction factor) {
    return combine(size, a, factor, Expressions.constant(0), i -> 0);
  }

  /** p·a + q·b, element by element. A part whose factor is zero is left out, even if undefined. */
  private @Nullable Affine combine(
      int size, Expression a, IntToDoubleFunction p, Expression b, IntToDoubleFunction q) {
    Affine first = repeated(a, size);
    Affine second = repeated(b, size);
    if (first == null || second == null) {
      return null;
    }
    SparseMatrix factors =
        SparseMatrix.ofRows(
            size,
            2 * size,
            (row, i) -> {
              row.add(i, p.applyAsDouble(i));
              row.add(size + i, q.applyAsDouble(i));
            });
    return new Affine(new double[size], factors)
        .after(Affine.stack(List.of(first, second), layout.size()));
  }

  private @Nullable Affine repeated(Expression node, int size) {
    return node.size() == size ? form(node) : select(form(node), new int[size]);
  }

  private static @Nullable Affine select(Affine source, int[] picks) {
    SparseMatrix slope = source.slope();
    long entries = Arrays.stream(picks).mapToLong(i -> slope.start(i + 1) - slope.start(i)).sum();
    return entries - slope.entries() > MOST_REPEATED_ENTRIES ? null : source.select(picks);
  }
}
