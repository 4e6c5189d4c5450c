package org.backwind.job.formula;

import java.util.List;
import java.util.stream.Stream;
import org.backwind.job.array.ArrayReader;
import org.backwind.job.array.Frame;
import org.backwind.job.array.InlineArrays;
import org.backwind.job.array.Units;
import org.backwind.job.document.Field;
import org.backwind.job.formula.Value.Numbers;
import org.backwind.job.syntax.FormulaParser.StatementContext;
import org.jspecify.annotations.Nullable;

/** Reads the fields that hold an expression, or may hold one in place of an array. */
public final class Formulas {
  private Formulas() {}

  public static boolean isFormula(Field field) {
    return field.node().isString() && !InlineArrays.spelledNumber(field.node());
  }

  /** The expressions among some fields. */
  public static List<String> texts(Stream<Field> fields) {
    return fields.filter(Formulas::isFormula).map(Field::text).toList();
  }

  /**
   * Refuses arithmetic on a name that would need converting. The name alone is converted, but what
   * is computed from it has no known units.
   */
  public static void requireUnits(Field field, Scope scope, @Nullable String wanted) {
    if (!isFormula(field) || scope.knows(field.text())) {
      return;
    }
    for (String name : Syntax.names(field.text())) {
      Value value = scope.find(name);
      if (value != null && Units.differInScale(value.units(), wanted)) {
        throw field.fault(
            ("must be in %s, but uses %s, which is in %s and is not converted within an"
                    + " expression; make the expression a quantity with 'units', and name that")
                .formatted(wanted, name, value.units()));
      }
    }
  }

  /** An expression or an array. */
  public static Numbers read(Field field, Scope scope) {
    return isFormula(field)
        ? compile(field, field.text(), scope, null)
        : Numbers.of(ArrayReader.read(field));
  }

  /**
   * Compiles a text. One that is a name as a whole stands for it, whatever characters it has.
   *
   * @param rows the observations, if the result is to have a value for each of them
   */
  public static Numbers compile(Field field, String text, Scope scope, @Nullable Frame rows) {
    if (scope.knows(text)) {
      Numbers named = scope.numbers(field, text);
      field.reading().claimValues(field, named.size());
      return named;
    }
    StatementContext statement = Syntax.parse(field, text);
    Compiler compiler = new Compiler(field, scope, rows);
    if (statement.TILDE() != null) {
      throw compiler.at(statement.TILDE().getSymbol()).fault("has a ~, which only a condition may");
    }
    Numbers result = compiler.numbers(statement.left);
    field.reading().claimValues(field, result.size());
    return result;
  }
}
