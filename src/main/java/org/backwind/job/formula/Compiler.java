package org.backwind.job.formula;

import static org.backwind.job.document.Wording.count;
import static org.backwind.job.document.Wording.hint;
import static org.backwind.job.document.Wording.quote;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.Token;
import org.backwind.job.array.Frame;
import org.backwind.job.document.Field;
import org.backwind.job.document.Place;
import org.backwind.job.formula.Value.Numbers;
import org.backwind.job.formula.Value.Texts;
import org.backwind.job.syntax.FormulaParser.BinaryContext;
import org.backwind.job.syntax.FormulaParser.CallContext;
import org.backwind.job.syntax.FormulaParser.ComparisonContext;
import org.backwind.job.syntax.FormulaParser.ExpressionContext;
import org.backwind.job.syntax.FormulaParser.GroupContext;
import org.backwind.job.syntax.FormulaParser.IndexContext;
import org.backwind.job.syntax.FormulaParser.LabelContext;
import org.backwind.job.syntax.FormulaParser.NameContext;
import org.backwind.job.syntax.FormulaParser.SignContext;
import org.backwind.job.syntax.FormulaParser.SliceContext;
import org.backwind.job.syntax.FormulaParser.VectorContext;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;
import org.backwind.model.expression.Reduction;
import org.jspecify.annotations.Nullable;

/** Turns the syntax tree of one field into a value. */
final class Compiler {
  /** A long sum is a deep tree although nothing in it is nested. */
  private static final int MAX_DEPTH = 500;

  private static final List<String> FUNCTIONS =
      List.of(
          "exp", "log", "sqrt", "abs", "min", "max", "sum", "mean", "dot", "where", "normalLogCdf");
  private static final Map<String, Operator> OPERATORS =
      Map.ofEntries(
          Map.entry("+", Operator.ADD),
          Map.entry("-", Operator.SUBTRACT),
          Map.entry("*", Operator.MULTIPLY),
          Map.entry("/", Operator.DIVIDE),
          Map.entry("^", Operator.POWER),
          Map.entry("**", Operator.POWER),
          Map.entry("<", Operator.LESS),
          Map.entry("<=", Operator.LESS_OR_EQUAL),
          Map.entry(">", Operator.GREATER),
          Map.entry(">=", Operator.GREATER_OR_EQUAL),
          Map.entry("==", Operator.EQUAL),
          Map.entry("!=", Operator.NOT_EQUAL));

  /** One comparison of a chain such as {@code 0 < x < 1}. */
  record Link(Place place, Operator operator, Value left, Value right) {}

  private final Field field;
  private final Scope scope;
  private final Operations operations;
  private int depth;

  Compiler(Field field, Scope scope, @Nullable Frame rows) {
    this.field = field;
    this.scope = scope;
    this.operations = new Operations(field.reading(), rows);
  }

  Place at(Token token) {
    return Syntax.at(field, token);
  }

  Numbers numbers(ExpressionContext node) {
    return operations.numbers(at(node.start), value(node));
  }

  private Value value(ExpressionContext node) {
    if (++depth > MAX_DEPTH) {
      throw field.fault("has more than " + MAX_DEPTH + " operations in a row; use sum or dot");
    }
    Value value = evaluate(node);
    depth--;
    return value;
  }

  private Value evaluate(ExpressionContext node) {
    Place place = at(node.start);
    if (node instanceof BinaryContext binary) {
      List<Value> sides = List.of(value(binary.left), value(binary.right));
      return operations.apply(at(binary.op), operator(binary.op), sides);
    } else if (node instanceof ComparisonContext comparison) {
      return links(comparison).stream()
          .map(this::compare)
          .reduce((a, b) -> operations.apply(place, Operator.MULTIPLY, List.of(a, b)))
          .orElseThrow();
    } else if (node instanceof SignContext sign) {
      Value operand = numbers(sign.expression());
      boolean negate = sign.op.getText().equals("-");
      return negate ? operations.apply(place, Operator.NEGATE, List.of(operand)) : operand;
    } else if (node instanceof IndexContext index) {
      Value source = value(index.source);
      return new Indexing(field.reading(), at(index.index.start))
          .index(source, value(index.index))
          .withUnits(source.units());
    } else if (node instanceof SliceContext slice) {
      return slice(slice);
    } else if (node instanceof CallContext call) {
      return call(place, call.NAME().getText(), call.expression());
    } else if (node instanceof GroupContext group) {
      return value(group.expression());
    } else if (node instanceof VectorContext vector) {
      return operations.concatenate(place, values(vector.expression()));
    } else if (node instanceof NameContext) {
      return scope.get(place, Syntax.unquoted(node.start));
    } else if (node instanceof LabelContext) {
      return Texts.of(Syntax.unquoted(node.start));
    }
    double number = Double.parseDouble(node.start.getText());
    if (Double.isInfinite(number)) {
      throw place.fault("has a number that is too large");
    }
    return constant(number);
  }

  private List<Value> values(List<ExpressionContext> nodes) {
    List<Value> values = new ArrayList<>();
    nodes.forEach(node -> values.add(value(node)));
    return values;
  }

  private static Numbers constant(double... values) {
    return Numbers.of(Expressions.constant(values));
  }

  private static Operator operator(Token token) {
    return OPERATORS.getOrDefault(token.getText(), Operator.EQUAL);
  }

  List<Link> links(ComparisonContext last) {
    List<ComparisonContext> chain = new ArrayList<>(List.of(last));
    while (chain.get(0).left instanceof ComparisonContext earlier) {
      chain.add(0, earlier);
    }
    List<Link> links = new ArrayList<>();
    Value left = value(chain.get(0).left);
    for (ComparisonContext comparison : chain) {
      Value right = value(comparison.right);
      links.add(new Link(at(comparison.op), operator(comparison.op), left, right));
      left = right;
    }
    return links;
  }

  private Numbers compare(Link link) {
    return link.left() instanceof Texts left && link.right() instanceof Texts right
        ? operations.compare(link.place(), link.operator(), left, right)
        : operations.apply(link.place(), link.operator(), List.of(link.left(), link.right()));
  }

  private Numbers slice(SliceContext slice) {
    Numbers source = numbers(slice.source);
    double from = slice.from == null ? 0 : Double.parseDouble(slice.from.getText());
    double to = slice.to == null ? source.size() : Double.parseDouble(slice.to.getText());
    Place place = at(slice.from != null ? slice.from : slice.stop);
    if (from >= to || to > source.size() || from != Math.rint(from) || to != Math.rint(to)) {
      throw place.fault("needs a range of whole numbers within 0:" + source.size());
    }
    field.reading().claimVector(place, source.size());
    return Numbers.of(source.picked(IntStream.range((int) from, (int) to).toArray()))
        .withUnits(source.units());
  }

  private Numbers call(Place place, String name, List<ExpressionContext> nodes) {
    if (!FUNCTIONS.contains(name)) {
      throw place.fault("calls the unknown function " + quote(name) + hint(name, FUNCTIONS));
    }
    boolean extreme = name.equals("min") || name.equals("max");
    int arity = name.equals("where") ? 3 : name.equals("dot") ? 2 : 1;
    if (extreme ? nodes.isEmpty() : nodes.size() != arity) {
      throw place.fault(
          "gives %s %s, and it takes %d".formatted(name, count(nodes.size(), "argument"), arity));
    }
    List<Value> arguments = values(nodes);
    Value first = arguments.get(0);
    return switch (name) {
      case "exp" -> operations.apply(place, Operator.EXP, arguments);
      case "log" -> operations.apply(place, Operator.LOG, arguments);
      case "sqrt" -> operations.apply(place, Operator.SQRT, arguments);
      case "abs" -> operations.apply(place, Operator.ABS, arguments);
      case "where" -> operations.apply(place, Operator.WHERE, arguments);
      case "normalLogCdf" -> operations.apply(place, Operator.NORMAL_LOG_CDF, arguments);
      case "min" -> extreme(place, Operator.MIN, Reduction.Kind.MIN, arguments);
      case "max" -> extreme(place, Operator.MAX, Reduction.Kind.MAX, arguments);
      case "dot" -> operations.dot(place, first, arguments.get(1));
      case "sum" -> operations.reduce(place, Reduction.Kind.SUM, first);
      default -> {
        Numbers sum = operations.reduce(place, Reduction.Kind.SUM, first);
        Numbers size = constant(operations.numbers(place, first).size());
        yield operations.apply(place, Operator.DIVIDE, List.of(sum, size));
      }
    };
  }

  /** Of one vector's elements, or of several vectors element by element. */
  private Numbers extreme(Place place, Operator pair, Reduction.Kind kind, List<Value> arguments) {
    if (arguments.size() == 1) {
      return operations.reduce(place, kind, arguments.get(0));
    }
    return (Numbers)
        arguments.stream()
            .reduce((a, b) -> operations.apply(place, pair, List.of(a, b)))
            .orElseThrow();
  }
}
