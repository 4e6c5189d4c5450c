package org.backwind.job.formula;

import java.util.List;
import org.backwind.job.array.Axis;
import org.backwind.job.array.Frame;
import org.backwind.job.array.JobArray;
import org.backwind.job.array.Units;
import org.backwind.job.document.Place;
import org.backwind.linalg.MatrixSource;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.jspecify.annotations.Nullable;

/** What a name or a part of an expression stands for. */
public sealed interface Value {
  /** Null if it states none. */
  @Nullable String units();

  /**
   * A vector of numbers.
   *
   * @param per for a function of variables with {@code per}, the element of each row of the
   *     observations
   * @param categories for a categorical variable, how many values it can take; else 0
   */
  record Numbers(
      Expression expression,
      Frame frame,
      int @Nullable [] per,
      int categories,
      @Nullable String units)
      implements Value {

    public static Numbers of(Expression expression) {
      return of(expression, Frame.of("the result", List.of(Axis.plain(expression.size()))));
    }

    public static Numbers of(Expression expression, Frame frame) {
      return new Numbers(expression, frame, null, 0, null);
    }

    /** The values of an array, flattened. */
    public static Numbers of(JobArray array) {
      Frame frame = Frame.of(array.field().path(), array.axes());
      return new Numbers(Expressions.constant(array.numbers()), frame, null, 0, array.units());
    }

    public int size() {
      return expression.size();
    }

    /** The same elements, as another expression. */
    public Numbers as(Expression other) {
      return new Numbers(other, frame.copy(), null, categories, units);
    }

    /** The same values, said to be in these units. */
    Numbers withUnits(@Nullable String stated) {
      return new Numbers(expression, frame, per, categories, stated);
    }

    /** Its values in other units. A variable's own units may be free text, which is left alone. */
    public Expression in(Place place, @Nullable String wanted) {
      boolean comparable =
          expression instanceof Constant || (Units.physical(units) && Units.physical(wanted));
      double factor = comparable ? Units.factor(place, units, wanted, 1) : 1;
      return factor == 1
          ? expression
          : Expressions.multiply(expression, Expressions.constant(factor));
    }

    /** For each element of another frame, its position here; null if that is its own. */
    public int @Nullable [] orderIn(Place place, Frame other) {
      return other == frame ? null : other.order(place, frame.axes());
    }

    /** Its elements in an order from a {@link Frame}. */
    public Expression picked(int @Nullable [] order) {
      return order == null ? expression : Expressions.gather(expression, order);
    }
  }

  /** Labels, to index by or to compare. */
  record Texts(String[] texts, Frame frame) implements Value {
    static Texts of(String... texts) {
      return new Texts(texts, Frame.of("the labels", List.of(Axis.plain(texts.length))));
    }

    @Override
    public @Nullable String units() {
      return null;
    }
  }

  /** A matrix of data, to multiply by, to take a row of, or to flatten. */
  record Table(MatrixSource matrix, Frame rows, List<Axis> columns, @Nullable String units)
      implements Value {}
}
