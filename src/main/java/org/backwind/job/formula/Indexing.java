package org.backwind.job.formula;

import static org.backwind.job.document.Wording.hint;
import static org.backwind.job.document.Wording.number;
import static org.backwind.job.document.Wording.quote;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import org.backwind.job.array.Frame;
import org.backwind.job.array.Matrices;
import org.backwind.job.document.Place;
import org.backwind.job.document.Reading;
import org.backwind.job.formula.Value.Numbers;
import org.backwind.job.formula.Value.Table;
import org.backwind.job.formula.Value.Texts;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;

/** {@code source[index]}: by positions, by labels, or by a categorical variable. */
record Indexing(Reading reading, Place place) {
  private static final int REPEATED = -1;

  Numbers index(Value source, Value index) {
    if (source instanceof Table table) {
      return row(table, index);
    }
    Numbers vector = numbers(source);
    if (index instanceof Numbers choice && choice.categories() > 0) {
      Expression chosen =
          choose(
              choice,
              vector.size(),
              choice.size(),
              k -> Expressions.gather(vector.expression(), k));
      return Numbers.of(chosen, choice.frame());
    }
    int[] positions = positions(vector.frame(), index);
    Frame frame = index instanceof Texts texts ? texts.frame() : numbers(index).frame();
    return Numbers.of(Expressions.gather(vector.expression(), positions), frame);
  }

  private Numbers numbers(Value value) {
    return new Operations(reading, null).numbers(place, value);
  }

  private Numbers row(Table table, Value index) {
    int columns = table.matrix().columns();
    Frame frame = Frame.of("the matrix's row", table.columns());
    IntFunction<Expression> row =
        k ->
            Expressions.constant(
                Matrices.values(Matrices.pick(table.matrix(), new int[] {k}, null)));
    if (index instanceof Numbers choice && choice.categories() > 0 && choice.size() == 1) {
      return Numbers.of(choose(choice, table.matrix().rows(), columns, row), frame);
    }
    int[] positions = positions(table.rows(), index);
    if (positions.length != 1) {
      throw place.fault("can take only one row of a matrix, not " + positions.length);
    }
    reading.claimVector(place, columns);
    return Numbers.of(row.apply(positions[0]), frame);
  }

  private Expression choose(
      Numbers choice, int available, int size, IntFunction<Expression> option) {
    if (available != choice.categories()) {
      throw place.fault(
          "picks among %d by a variable with %d categories"
              .formatted(available, choice.categories()));
    }
    reading.claimValues(place, 3L * available * size);
    Expression chosen = option.apply(0);
    for (int k = 1; k < available; k++) {
      Expression test =
          Expressions.apply(Operator.EQUAL, choice.expression(), Expressions.constant(k));
      chosen = Expressions.apply(Operator.WHERE, test, option.apply(k), chosen);
    }
    return Expressions.repeat(chosen, size);
  }

  private int[] positions(Frame frame, Value index) {
    if (index instanceof Texts texts) {
      return byLabel(frame.labels(), texts.texts());
    }
    if (!(numbers(index).expression() instanceof Constant known)) {
      throw place.fault(
          "can index only by known positions, by labels or by a categorical variable");
    }
    reading.claimVector(place, known.size());
    int[] positions = new int[known.size()];
    for (int i = 0; i < positions.length; i++) {
      double position = known.at(i);
      if (!(position >= 0 && position < frame.size() && position == Math.rint(position))) {
        throw place.fault(
            "has the index %s, but the positions are the whole numbers from 0 to %d"
                .formatted(number(position), frame.size() - 1));
      }
      positions[i] = (int) position;
    }
    return positions;
  }

  private int[] byLabel(List<String> labels, String[] wanted) {
    reading.claimValues(place, 4L * labels.size() + wanted.length);
    Set<String> asked = new HashSet<>(Arrays.asList(wanted));
    Map<String, Integer> found = new HashMap<>();
    for (int i = 0; i < labels.size(); i++) {
      if (asked.contains(labels.get(i))) {
        found.merge(labels.get(i), i, (first, second) -> REPEATED);
      }
    }
    int[] positions = new int[wanted.length];
    for (int i = 0; i < wanted.length; i++) {
      Integer position = found.get(wanted[i]);
      if (position == null) {
        throw place.fault("has the unknown label " + quote(wanted[i]) + hint(wanted[i], labels));
      }
      if (position == REPEATED) {
        throw place.fault("has the label " + quote(wanted[i]) + ", which several elements share");
      }
      positions[i] = position;
    }
    return positions;
  }
}
