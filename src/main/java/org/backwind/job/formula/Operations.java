package org.backwind.job.formula;

import static org.backwind.job.document.Wording.count;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.backwind.job.array.Axis;
import org.backwind.job.array.Frame;
import org.backwind.job.array.Matrices;
import org.backwind.job.array.Units;
import org.backwind.job.document.Place;
import org.backwind.job.document.Reading;
import org.backwind.job.formula.Value.Numbers;
import org.backwind.job.formula.Value.Table;
import org.backwind.job.formula.Value.Texts;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;
import org.backwind.model.expression.Reduction;
import org.jspecify.annotations.Nullable;

/**
 * The language's operations on values, with their checks of kind and size.
 *
 * @param rows the observations, in a field that has a value for each of them
 */
record Operations(Reading reading, @Nullable Frame rows) {
  private static final Set<Operator> OF_LIKE_UNITS =
      Set.of(
          Operator.ADD,
          Operator.SUBTRACT,
          Operator.MIN,
          Operator.MAX,
          Operator.LESS,
          Operator.LESS_OR_EQUAL,
          Operator.GREATER,
          Operator.GREATER_OR_EQUAL,
          Operator.EQUAL,
          Operator.NOT_EQUAL);

  /** Refuses two values that are added or compared, if they state different units. */
  static void requireLikeUnits(Place place, Value a, Value b) {
    if (Units.differ(a.units(), b.units())) {
      throw place.fault(
          ("combines values in %s with values in %s, and an expression converts nothing; make one"
                  + " of them a quantity with the other's 'units', and name that")
              .formatted(a.units(), b.units()));
    }
  }

  /** A value as a vector. A map is flattened, with its last axis fastest. */
  Numbers numbers(Place place, Value value) {
    if (value instanceof Numbers numbers) {
      return numbers;
    }
    if (!(value instanceof Table table)) {
      throw place.fault("has text where numbers are needed");
    }
    // A file with one column reads as a matrix, whose rows are its elements.
    Frame frame = table.rows();
    if (Axis.count(table.columns()) > 1) {
      List<Axis> axes = new ArrayList<>(frame.axes());
      axes.addAll(table.columns());
      reading.claimVector(place, Axis.count(axes));
      frame = Frame.of("the flattened matrix", axes);
    }
    Expression values = Expressions.constant(Matrices.values(table.matrix()));
    return new Numbers(values, frame, null, 0, table.units());
  }

  /** Applies an operator element by element, pairing labelled vectors by label. */
  Numbers apply(Place place, Operator operator, List<Value> values) {
    if (OF_LIKE_UNITS.contains(operator)) {
      requireLikeUnits(place, values.get(0), values.get(1));
    }
    List<Numbers> arguments = onRows(place, values.stream().map(v -> numbers(place, v)).toList());
    List<Numbers> vectors = arguments.stream().filter(a -> a.size() > 1).toList();
    List<Numbers> candidates = vectors.isEmpty() ? arguments : vectors;
    Numbers lead =
        candidates.stream().filter(a -> a.frame().labelled()).findFirst().orElse(candidates.get(0));
    reading.claimVector(place, lead.size());
    List<Expression> paired = new ArrayList<>();
    for (Numbers argument : arguments) {
      if (argument.size() > 1 && argument.size() != lead.size()) {
        throw place.fault("combines " + lead.size() + " elements with " + argument.size());
      }
      paired.add(
          argument.size() == 1
              ? argument.expression()
              : argument.picked(argument.orderIn(place, lead.frame())));
    }
    Expression result = Expressions.apply(operator, paired.toArray(Expression[]::new));
    if (result instanceof Constant known && Arrays.stream(known.values()).allMatch(Double::isNaN)) {
      throw place.fault("gives NaN");
    }
    int[] per = lead.per();
    boolean samePer =
        vectors.stream().allMatch(a -> a.per() == null || Arrays.equals(a.per(), per));
    Frame frame = vectors.isEmpty() ? Numbers.of(result).frame() : lead.frame();
    return new Numbers(result, frame, samePer && !vectors.isEmpty() ? per : null, 0, null);
  }

  /** Spreads variables with {@code per} over the rows, where they meet other kinds of vector. */
  private List<Numbers> onRows(Place place, List<Numbers> arguments) {
    Frame frame = rows;
    int[] per =
        arguments.stream()
            .filter(a -> a.size() > 1 && a.per() != null)
            .map(Numbers::per)
            .findFirst()
            .orElse(null);
    if (frame == null || per == null) {
      return arguments;
    }
    boolean mixed =
        arguments.stream()
            .filter(a -> a.size() > 1)
            .anyMatch(
                a -> a.per() == null ? a.size() == frame.size() : !Arrays.equals(a.per(), per));
    if (!mixed) {
      return arguments;
    }
    reading.claimValues(place, (long) frame.size() * arguments.size());
    return arguments.stream()
        .map(a -> a.per() == null ? a : Numbers.of(a.picked(a.per()), frame))
        .toList();
  }

  Numbers reduce(Place place, Reduction.Kind kind, Value value) {
    Numbers vector = numbers(place, value);
    reading.claimValues(place, vector.size());
    return Numbers.of(Expressions.reduce(kind, vector.expression()));
  }

  Numbers dot(Place place, Value left, Value right) {
    Numbers vector = numbers(place, right);
    if (!(left instanceof Table table)) {
      return reduce(
          place, Reduction.Kind.SUM, apply(place, Operator.MULTIPLY, List.of(left, vector)));
    }
    int columns = table.matrix().columns();
    if (vector.size() != columns && vector.size() != 1) {
      throw place.fault(
          "multiplies a matrix of %s by %s"
              .formatted(count(columns, "column"), count(vector.size(), "element")));
    }
    reading.claimValues(place, (long) table.matrix().rows() * columns);
    int[] order = vector.size() == 1 ? null : vector.frame().order(place, table.columns());
    Expression product =
        Expressions.product(Matrices.pick(table.matrix(), null, order), vector.expression());
    return Numbers.of(product, table.rows());
  }

  /** Where labels equal a single label, or differ from it. */
  Numbers compare(Place place, Operator operator, Texts left, Texts right) {
    boolean equality = operator == Operator.EQUAL || operator == Operator.NOT_EQUAL;
    if (!equality || Math.min(left.texts().length, right.texts().length) != 1) {
      throw place.fault("can compare text only by == or != with a single label");
    }
    Texts many = left.texts().length == 1 ? right : left;
    String label = (left.texts().length == 1 ? left : right).texts()[0];
    reading.claimVector(place, many.texts().length);
    double[] holds =
        IntStream.range(0, many.texts().length)
            .mapToDouble(i -> many.texts()[i].equals(label) == (operator == Operator.EQUAL) ? 1 : 0)
            .toArray();
    return Numbers.of(Expressions.constant(holds), many.frame());
  }

  /** Values laid end to end. */
  Value concatenate(Place place, List<Value> items) {
    long size =
        items.stream()
            .mapToLong(v -> v instanceof Texts t ? t.texts().length : numbers(place, v).size())
            .sum();
    reading.claimVector(place, size);
    if (items.stream().allMatch(Texts.class::isInstance)) {
      return Texts.of(
          items.stream()
              .flatMap(item -> Arrays.stream(((Texts) item).texts()))
              .toArray(String[]::new));
    }
    return Numbers.of(
        Expressions.concatenate(
            items.stream().map(item -> numbers(place, item).expression()).toList()));
  }
}
