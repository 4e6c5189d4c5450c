package org.backwind.job;

import static org.backwind.job.document.Refusal.need;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.job.array.ArrayReader;
import org.backwind.job.array.Axis;
import org.backwind.job.array.Frame;
import org.backwind.job.array.JobArray;
import org.backwind.job.array.Matrices;
import org.backwind.job.array.MatrixChecks;
import org.backwind.job.array.MissingCodes;
import org.backwind.job.array.Range;
import org.backwind.job.array.Units;
import org.backwind.job.document.Field;
import org.backwind.job.document.Wording;
import org.backwind.job.formula.Formulas;
import org.backwind.job.formula.Scope;
import org.backwind.job.formula.Value;
import org.backwind.job.formula.Value.Numbers;
import org.backwind.linalg.MatrixSource;
import org.backwind.model.Derived;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.jspecify.annotations.Nullable;

/** Reads the {@code data}, {@code totals} and {@code quantities} of a job or a query. */
final class DerivedReader {
  private final Scope scope;
  private final List<Field> totals;
  private final List<Field> quantities;

  /** Declares their names. They are read when the scope is resolved. */
  DerivedReader(Field document, Scope scope) {
    this.scope = scope;
    totals = document.get("totals").anyEntries();
    quantities = document.get("quantities").anyEntries();
    for (Field field : document.get("data").anyEntries()) {
      scope.declare(field.key(), field, List.of(), DerivedReader::data);
    }
    for (Field field : totals) {
      scope.declare(
          field.key(),
          field,
          List.copyOf(field.get("weights").node().propertyNames()),
          this::total);
    }
    for (Field field : quantities) {
      scope.declare(
          field.key(),
          field,
          Formulas.texts(Stream.of(field, field.get("expression"))),
          this::quantity);
    }
  }

  List<Derived> totals() {
    return totals.stream().map(field -> derived(field.key())).toList();
  }

  /** The document's own totals, and then others that were declared in the scope. */
  List<Derived> totals(List<String> others) {
    return Stream.concat(totals().stream(), others.stream().map(this::derived)).toList();
  }

  List<Derived> quantities() {
    return quantities.stream().map(field -> derived(field.key())).toList();
  }

  private Derived derived(String name) {
    Numbers value = (Numbers) need(scope.find(name));
    return new Derived(name, value.expression(), value.frame().labels(), value.units());
  }

  private static Value data(Field field) {
    JobArray array = ArrayReader.read(field);
    if (array.isText()) {
      return new Value.Texts(array.requireVector().texts(), Frame.of(field.path(), array.axes()));
    }
    if (array.rank() < 2) {
      Range.FINITE.check(field, array.numbers());
      return Numbers.of(array);
    }
    MatrixChecks.finite(field, array.matrix());
    return new Value.Table(
        array.matrix(), Frame.of(field.path(), array.rowAxes()), array.columnAxes(), array.units());
  }

  private Numbers quantity(Field field) {
    Field formula = field.node().isObject() ? field.expect("Quantity").get("expression") : field;
    Numbers value = Formulas.compile(formula, formula.text(), scope, null);
    if (value.expression() instanceof Constant known) {
      Range.FINITE.check(formula, known.values());
    }
    Frame frame = new Frame(value.size(), field.path() + " has " + value.size());
    field.get("labels").optional(labels -> Elements.label(frame, ArrayReader.read(labels)));
    String units = field.has("units") ? field.get("units").text() : value.units();
    Expression converted =
        Units.differ(value.units(), units) ? value.in(field, units) : value.expression();
    int[] order = value.orderIn(field, frame);
    if (order != null) {
      return new Numbers(value.as(converted).picked(order), frame, null, value.categories(), units);
    }
    frame.learn(field.path(), value.frame().axes());
    frame.learn(field.path(), value.frame().dimensions());
    return new Numbers(converted, frame, value.per(), value.categories(), units);
  }

  /** One variable's weights, as a matrix with a row for each total; or a single number. */
  private record Weights(Numbers source, JobArray array) {}

  private Numbers total(Field field) {
    List<Field> entries = field.expect("Total").get("weights").entries();
    if (entries.isEmpty()) {
      throw field.get("weights").fault("is empty");
    }
    List<@Nullable Weights> attempts = new ArrayList<>();
    entries.forEach(entry -> attempts.add(entry.attempt(this::weights)));
    List<Weights> all = attempts.stream().map(weights -> need(weights)).toList();
    JobArray first =
        all.stream()
            .map(Weights::array)
            .filter(a -> a.rank() > 0)
            .findFirst()
            .orElse(all.get(0).array());
    int size = (int) Axis.count(first.rowAxes());
    Frame frame = new Frame(size, first.field().path() + " gives " + Wording.count(size, "total"));
    field.get("labels").optional(labels -> Elements.label(frame, ArrayReader.read(labels)));
    String units = field.has("units") ? field.get("units").text() : impliedUnits(all.get(0));
    List<@Nullable Expression> terms = new ArrayList<>();
    all.forEach(
        weights -> terms.add(weights.array().field().attempt(f -> term(f, weights, frame, units))));
    Expression sum = terms.stream().map(term -> need(term)).reduce(Expressions::add).orElseThrow();
    return new Numbers(sum, frame, null, 0, units);
  }

  private static @Nullable String impliedUnits(Weights weights) {
    String source = weights.source().units();
    return source == null || source.equals("1") ? weights.array().units() : null;
  }

  private Weights weights(Field field) {
    Numbers source = scope.numbers(field, field.key());
    JobArray array = ArrayReader.read(field, (axes, sizes) -> totalsAxis(axes, source.frame()));
    boolean oneTotal =
        array.rank() == 1
            || (array.size() == source.size() && Axis.count(array.columnAxes()) != source.size());
    if (oneTotal && array.rank() > 0) {
      source.frame().requireSize(field, array.size(), "element");
      Range.FINITE.check(field, array.numbers());
      MissingCodes.check(field, array.numbers(), i -> "element " + i);
      return new Weights(source, array.asRow());
    }
    if (array.rank() > 0) {
      source.frame().requireSize(field, Axis.count(array.columnAxes()), "column");
    }
    MatrixChecks.finite(field, array.matrix());
    return new Weights(source, array);
  }

  /**
   * Among named dimensions, the one that is not the variable's, going by names and then by size.
   */
  private static int totalsAxis(List<Axis> axes, Frame variable) {
    int[] fitting =
        IntStream.range(0, axes.size())
            .filter(k -> axes.get(k).name() != null)
            .filter(k -> Axis.count(axes) == (long) axes.get(k).size() * variable.size())
            .toArray();
    int[] foreign = IntStream.of(fitting).filter(k -> !variable.names(axes.get(k))).toArray();
    return foreign.length == 1
        ? foreign[0]
        : fitting.length == 1 ? fitting[0] : ArrayReader.UNDECIDED;
  }

  private static Expression term(
      Field field, Weights weights, Frame totals, @Nullable String units) {
    JobArray array = weights.array();
    Numbers source = weights.source();
    field.reading().claimValues(field, (long) totals.size() * source.size());
    MatrixSource matrix;
    if (array.rank() == 0) {
      matrix = Matrices.filled(totals.size(), source.size(), array.numbers()[0]);
    } else {
      totals.requireSize(field, Axis.count(array.rowAxes()), "row");
      int[] rows = totals.join(field, field.path(), array.rowAxes());
      matrix =
          Matrices.pick(
              array.matrix(), rows, source.frame().join(field, field.path(), array.columnAxes()));
    }
    double factor = Units.coefficientFactor(field, array.units(), source.units(), units);
    return Expressions.product(Matrices.scale(matrix, factor), source.expression());
  }
}
