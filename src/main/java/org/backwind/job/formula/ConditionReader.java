package org.backwind.job.formula;

import static org.backwind.job.document.Wording.hint;
import static org.backwind.job.document.Wording.list;
import static org.backwind.job.document.Wording.quote;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.backwind.job.array.Range;
import org.backwind.job.document.Field;
import org.backwind.job.document.Place;
import org.backwind.job.document.Wording;
import org.backwind.job.formula.Compiler.Link;
import org.backwind.job.formula.Parameters.Given;
import org.backwind.job.formula.Value.Numbers;
import org.backwind.job.syntax.FormulaParser.ArgumentContext;
import org.backwind.job.syntax.FormulaParser.ComparisonContext;
import org.backwind.job.syntax.FormulaParser.ExpressionContext;
import org.backwind.job.syntax.FormulaParser.GroupContext;
import org.backwind.job.syntax.FormulaParser.StatementContext;
import org.backwind.model.Condition;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;

/** Reads a job's {@code conditions} and {@code logLikelihood}. */
public final class ConditionReader {
  private static final int MAX_CONDITIONS = 10_000;
  private static final List<Family> FAMILIES =
      Arrays.stream(Family.values()).filter(family -> family != Family.FLAT).toList();

  private final Field field;
  private final Compiler compiler;

  private ConditionReader(Field field, Scope scope) {
    this.field = field;
    this.compiler = new Compiler(field, scope, null);
  }

  public static List<Condition> read(Field job, Scope scope) {
    List<Condition> conditions = new ArrayList<>();
    for (Field item : items(job.get("conditions"))) {
      item.check(field -> conditions.addAll(new ConditionReader(field, scope).statement()));
    }
    for (Field item : items(job.get("logLikelihood"))) {
      item.check(
          field -> {
            Expression terms = Formulas.compile(field, field.text(), scope, null).expression();
            requireVariable(field, List.of(terms));
            conditions.add(new Condition.LogLikelihood(field.pointer(), terms));
          });
    }
    return conditions;
  }

  private static List<Field> items(Field list) {
    if (list.node().size() > MAX_CONDITIONS) {
      throw list.reading()
          .pastLimit(list, "has " + list.node().size() + " items; the limit is " + MAX_CONDITIONS);
    }
    return list.anyItems();
  }

  private static void requireVariable(Place place, List<Expression> parts) {
    if (parts.stream().allMatch(Constant.class::isInstance)) {
      throw place.fault("involves no variable");
    }
  }

  private List<Condition> statement() {
    StatementContext statement = Syntax.parse(field, field.text());
    if (statement.TILDE() != null) {
      return List.of(noisy(statement));
    }
    ExpressionContext node = statement.left;
    while (node instanceof GroupContext group) {
      node = group.expression();
    }
    if (!(node instanceof ComparisonContext comparison)) {
      throw field.fault(
          "must be a comparison such as 'x + y == 1', or have the form 'data ~ normal(mean, sd)'");
    }
    return compiler.links(comparison).stream().map(this::comparison).toList();
  }

  private Condition comparison(Link link) {
    if (link.operator() == Operator.NOT_EQUAL) {
      throw link.place()
          .fault("cannot condition on !=; for a categorical variable, write (x != 1) > 0");
    }
    // Subtracting checks the sizes and pairs the sides by label.
    Expression difference =
        new Operations(field.reading(), null)
            .apply(link.place(), Operator.SUBTRACT, List.of(link.left(), link.right()))
            .expression();
    requireVariable(link.place(), List.of(difference));
    for (Expression side : difference.arguments()) {
      if (side instanceof Constant known) {
        Range.FINITE.check(
            predicate -> link.place().report("has a side that " + predicate), known.values());
      }
    }
    Expression left = difference.arguments().get(0);
    Expression right = difference.arguments().get(1);
    String pointer = field.pointer();
    return switch (link.operator()) {
      case LESS -> new Condition.Inequality(pointer, left, right, true);
      case LESS_OR_EQUAL -> new Condition.Inequality(pointer, left, right, false);
      case GREATER -> new Condition.Inequality(pointer, right, left, true);
      case GREATER_OR_EQUAL -> new Condition.Inequality(pointer, right, left, false);
      default -> new Condition.Exact(pointer, difference);
    };
  }

  private Condition noisy(StatementContext statement) {
    Place call = compiler.at(statement.family);
    Family family = family(call, statement.family.getText());
    Numbers data = compiler.numbers(statement.left);
    Place left = compiler.at(statement.start);
    if (!(data.expression() instanceof Constant)) {
      throw left.fault(
          "has a variable left of ~, where data must stand: write 1.1 ~ normal(x, 0.1)");
    }
    Map<String, Given> given = new LinkedHashMap<>();
    int size = data.size();
    for (Map.Entry<String, ArgumentContext> entry : arguments(call, family, statement).entrySet()) {
      Place at = compiler.at(entry.getValue().start);
      Place place =
          predicate -> at.report("has a parameter " + entry.getKey() + " that " + predicate);
      Numbers value = compiler.numbers(entry.getValue().expression());
      if (Parameters.IN_OWN_UNITS.contains(entry.getKey())) {
        Operations.requireLikeUnits(place, value, data);
      }
      Expression expression = value.expression();
      if (family != Family.CATEGORICAL && value.size() > 1) {
        if (size > 1 && value.size() != size) {
          throw place.fault("has " + value.size() + " elements, where the rest have " + size);
        }
        size = value.size();
        expression =
            data.size() == 1 ? expression : value.picked(value.orderIn(place, data.frame()));
      }
      given.put(entry.getKey(), new Given(place, expression));
      Parameters.check(Parameters.range(family, entry.getKey()), new Given(place, expression));
    }
    field.reading().claimValues(call, 8L * size);
    List<Expression> parameters = Parameters.arrange(family, given);
    requireVariable(call, parameters);
    double[] values = ((Constant) Expressions.repeat(data.expression(), size)).values();
    checkSupport(
        predicate -> left.report("has data that " + predicate), family, values, parameters);
    return new Condition.Noisy(field.pointer(), values, family, parameters);
  }

  private static Family family(Place place, String name) {
    List<String> names = FAMILIES.stream().map(Family::jobName).toList();
    if (!names.contains(name)) {
      throw place.fault("has the unknown distribution " + quote(name) + hint(name, names));
    }
    return FAMILIES.get(names.indexOf(name));
  }

  private Map<String, ArgumentContext> arguments(
      Place call, Family family, StatementContext statement) {
    Map<String, ArgumentContext> named = new LinkedHashMap<>();
    for (ArgumentContext argument : statement.argument()) {
      Place place = compiler.at(argument.start);
      if (argument.NAME() == null && (family != Family.NORMAL || named.size() >= 2)) {
        throw place.fault(
            "needs named arguments: "
                + family.jobName()
                + "("
                + String.join("=…, ", family.parameters())
                + "=…)");
      }
      String name =
          argument.NAME() == null
              ? family.parameters().get(named.size())
              : argument.NAME().getText();
      if (named.put(name, argument) != null) {
        throw place.fault("gives " + name + " twice");
      }
    }
    List<String> wanted = Parameters.names(family, named.keySet());
    named.forEach(
        (name, argument) -> {
          if (!wanted.contains(name)) {
            throw compiler
                .at(argument.start)
                .fault("has the unknown argument " + quote(name) + hint(name, wanted));
          }
        });
    if (named.size() < wanted.size()) {
      throw call.fault("needs the arguments " + list(wanted));
    }
    return named;
  }

  private static void checkSupport(
      Place place, Family family, double[] data, List<Expression> parameters) {
    Range range =
        switch (family) {
          case LOGNORMAL, GAMMA, INVERSE_GAMMA -> Range.POSITIVE;
          case EXPONENTIAL, CATEGORICAL -> Range.NOT_NEGATIVE;
          case BETA -> Range.PROPORTION;
          default -> Range.FINITE;
        };
    range.check(place, data);
    int categories = parameters.get(0).size();
    for (double value : family == Family.CATEGORICAL ? data : new double[0]) {
      if (value >= categories || value != Math.rint(value)) {
        throw place.fault(
            "is " + Wording.number(value) + ", but the categories are 0 to " + (categories - 1));
      }
    }
  }
}
