package org.backwind.job;

import static org.backwind.job.document.Refusal.need;
import static org.backwind.job.document.Wording.number;
import static org.backwind.job.document.Wording.quote;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.backwind.job.array.Axis;
import org.backwind.job.array.Covariance;
import org.backwind.job.array.Frame;
import org.backwind.job.array.Matrices;
import org.backwind.job.array.Range;
import org.backwind.job.document.Field;
import org.backwind.job.document.Reading;
import org.backwind.job.formula.Formulas;
import org.backwind.job.formula.Scope;
import org.backwind.job.formula.Value.Numbers;
import org.backwind.model.JointQuery;
import org.backwind.model.Query;
import org.backwind.model.Query.Intervention;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Gather;
import org.backwind.model.expression.Reference;
import tools.jackson.databind.JsonNode;

/** Reads the questions put to finished jobs. Each method throws {@link InvalidJobException}. */
public final class QueryReader {
  private static final String NOUN = "the query";
  private static final int MAX_JOBS = 400;

  private QueryReader() {}

  /** A query of one job. Its totals and quantities may use the job's names, or take them over. */
  public static Query read(JsonNode document, Job job, ArraySource source, JobLimits limits) {
    return new Reading(source, limits, true).read(NOUN, document, query -> read(query, job));
  }

  private static Query read(Field query, Job job) {
    requireQuestion(query.expect("Query"), List.of("totals", "quantities", "intervene"));
    Scope scope = new Scope();
    job.names()
        .forEach(
            (name, value) ->
                scope.give(name, () -> value instanceof Numbers n ? n.as(n.expression()) : value));
    for (String section : List.of("data", "totals", "quantities")) {
      job.model().variables().stream()
          .map(variable -> query.get(section).get(variable.name()))
          .filter(Field::present)
          .forEach(field -> field.report("has the same name as one of the job's variables"));
    }
    DerivedReader derived = new DerivedReader(query, scope);
    scope.resolve();
    Map<String, BitSet> taken = new HashMap<>();
    List<Intervention> interventions = new ArrayList<>();
    for (Field entry : query.get("intervene").anyEntries()) {
      entry.check(field -> interventions.add(intervention(field, scope, taken)));
    }
    return new Query(derived.totals(), derived.quantities(), interventions);
  }

  private static void requireQuestion(Field query, List<String> sections) {
    if (sections.stream().allMatch(name -> query.get(name).anyEntries().isEmpty())
        && !query.reading().failed()) {
      query.report("asks nothing; give it " + String.join(" or ", sections));
    }
  }

  private static Intervention intervention(Field field, Scope scope, Map<String, BitSet> taken) {
    Numbers target = Formulas.compile(field, field.key(), scope, null);
    Expression whole = target.expression();
    int[] positions = IntStream.range(0, target.size()).toArray();
    if (whole instanceof Gather gather && gather.arguments().size() == 1) {
      whole = gather.arguments().get(0);
      positions = gather.positions();
    }
    if (!(whole instanceof Reference variable)) {
      throw field.fault("must be a variable or some of its elements, such as flux[12]");
    }
    BitSet elements = taken.computeIfAbsent(variable.name(), name -> new BitSet());
    for (int position : positions) {
      if (elements.get(position)) {
        throw field.fault(
            "sets element " + position + " of " + quote(variable.name()) + " a second time");
      }
      elements.set(position);
    }
    Numbers given = Formulas.read(field, scope);
    Formulas.requireUnits(field, scope, target.units());
    Numbers value = given.as(given.in(field, target.units()));
    if (value.expression() instanceof Constant known) {
      Range.FINITE.check(field, known.values());
    }
    int[] order = null;
    if (value.size() > 1) {
      new Frame(positions.length, "and sets " + positions.length)
          .requireSize(field, value.size(), "value");
      order = value.orderIn(field, target.frame());
    }
    return new Intervention(field.pointer(), variable.name(), positions, value.picked(order));
  }

  /** The id of each job in a query across jobs, by the caller's name for it, in order. */
  public static Map<String, String> inversions(JsonNode document) {
    return new Reading(ArraySource.NONE, JobLimits.DEFAULT, true)
        .read(NOUN, document, QueryReader::ids);
  }

  private static Map<String, String> ids(Field query) {
    query.entries();
    Field field = query.get("inversions");
    if (field.entries().isEmpty() || field.entries().size() > MAX_JOBS) {
      throw field.fault("must name from 1 to " + MAX_JOBS + " jobs");
    }
    Map<String, String> ids = new LinkedHashMap<>();
    for (Field entry : field.entries()) {
      if (entry.key().isBlank() || entry.key().contains(".")) {
        entry.report("needs a name without a dot");
      }
      entry.check(
          f -> {
            if (ids.values().stream().anyMatch(f.text()::equalsIgnoreCase)) {
              f.report("is the same job as an earlier one; use that one's name twice");
            }
            ids.put(f.key(), f.text());
          });
    }
    return ids;
  }

  /**
   * A query across jobs.
   *
   * @param finished for each name in {@link #inversions}
   */
  public static JointQuery readJoint(
      JsonNode document, Map<String, Job> finished, ArraySource source, JobLimits limits) {
    return new Reading(source, limits, true)
        .read(NOUN, document, query -> readJoint(query, finished));
  }

  private static JointQuery readJoint(Field query, Map<String, Job> finished) {
    List<String> jobs = List.copyOf(ids(query.expect("JointQuery")).keySet());
    requireQuestion(query, List.of("totals", "quantities"));
    double[][] correlation = query.get("correlation").attempt(field -> correlation(field, jobs));
    Scope scope = new Scope();
    List<JointQuery.Input> inputs = new ArrayList<>();
    for (String job : jobs) {
      Objects.requireNonNull(finished.get(job), job)
          .names()
          .forEach(
              (member, value) -> {
                String name = job + "." + member;
                scope.give(
                    name,
                    () -> {
                      if (!(value instanceof Numbers numbers)) {
                        return value;
                      }
                      if (numbers.expression() instanceof Constant known) {
                        return numbers.as(known);
                      }
                      inputs.add(
                          new JointQuery.Input(
                              name, jobs.indexOf(job), member, numbers.expression()));
                      return numbers.as(Expressions.reference(name, numbers.size()));
                    });
              });
    }
    DerivedReader derived = new DerivedReader(query, scope);
    scope.resolve();
    return new JointQuery(jobs, need(correlation), inputs, derived.totals(), derived.quantities());
  }

  private static double[][] correlation(Field field, List<String> jobs) {
    int n = jobs.size();
    if (!field.present()) {
      throw field.fault(
          "is required, since the jobs cannot know it: 0 if their errors are"
              + " independent, 1 if they are shared, or a matrix");
    }
    double[] values;
    if (field.node().isNumber()) {
      double shared = field.number();
      double least = -1.0 / Math.max(1, n - 1);
      if (shared < least || shared > 1) {
        throw field.fault(
            "is %s, but for %d jobs must be from %s to 1"
                .formatted(number(shared), n, number(least)));
      }
      values = IntStream.range(0, n * n).mapToDouble(i -> i / n == i % n ? 1 : shared).toArray();
    } else {
      Frame frame = Frame.of("inversions", List.of(Axis.labelled(jobs)));
      values =
          Matrices.values(Covariance.of(Covariance.square(field), frame, null).asCorrelation());
    }
    return IntStream.range(0, n)
        .mapToObj(i -> Arrays.copyOfRange(values, i * n, (i + 1) * n))
        .toArray(double[][]::new);
  }
}
