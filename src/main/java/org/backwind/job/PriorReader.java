package org.backwind.job;

import static org.backwind.job.document.Refusal.need;
import static org.backwind.job.document.Wording.count;
import static org.backwind.job.document.Wording.list;
import static org.backwind.job.formula.Parameters.IN_OWN_UNITS;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.job.array.Axis;
import org.backwind.job.array.Covariance;
import org.backwind.job.array.Frame;
import org.backwind.job.array.JobArray;
import org.backwind.job.array.Range;
import org.backwind.job.document.Field;
import org.backwind.job.document.Refusal;
import org.backwind.job.formula.Formulas;
import org.backwind.job.formula.Parameters;
import org.backwind.job.formula.Parameters.Given;
import org.backwind.job.formula.Value.Numbers;
import org.backwind.model.Correlation;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.jspecify.annotations.Nullable;

/** Reads one entry of {@code priors}. */
final class PriorReader {
  private static final List<String> SHARED =
      List.of("distribution", "per", "size", "labels", "units");

  private final Field field;
  private final Variables variables;
  private final @Nullable Family family;
  private final Map<String, Numbers> parameters = new LinkedHashMap<>();
  private final @Nullable JobArray covariance;
  private final @Nullable CorrelationReader correlation;
  private final @Nullable String units;
  private boolean complete = true;

  PriorReader(Field field, Variables variables) {
    this.field = field.expect("Prior");
    this.variables = variables;
    family =
        field.get("distribution").attempt(f -> f.choice(List.of(Family.values()), Family::jobName));
    List<String> fields = family == null ? List.of() : fields(family);
    for (String name : fields) {
      if (!name.equals("covariance") && !name.equals("correlation")) {
        readParameter(need(family), name);
      }
    }
    covariance =
        fields.contains("covariance") ? part(field.get("covariance"), Covariance::square) : null;
    correlation =
        fields.contains("correlation")
            ? part(field.get("correlation"), f -> new CorrelationReader(f, variables))
            : null;
    units = field.has("units") ? field.get("units").attempt(Field::text) : unitsOfParameters();
  }

  /** The expressions in an entry, which say what must be read before it. */
  static List<String> formulas(Field field) {
    Stream<Field> lengths =
        field.get("correlation").anyItems().stream().map(factor -> factor.get("length"));
    Stream<Field> parameters =
        JobSchema.fields("Prior").stream().filter(name -> !SHARED.contains(name)).map(field::get);
    return Formulas.texts(Stream.concat(parameters, lengths));
  }

  /** The fields that are present and that the family takes. Any other is a fault. */
  private List<String> fields(Family known) {
    Set<String> present =
        JobSchema.fields("Prior").stream().filter(field::has).collect(Collectors.toSet());
    List<String> needed = new ArrayList<>(Parameters.names(known, present));
    if (known == Family.NORMAL && present.contains("covariance")) {
      needed.set(1, "covariance");
    }
    List<String> allowed = new ArrayList<>(needed);
    if (known != Family.UNIFORM && known != Family.CATEGORICAL) {
      allowed.addAll(List.of("lower", "upper"));
    }
    if (known == Family.LOGNORMAL || (known == Family.NORMAL && needed.contains("sd"))) {
      allowed.add("correlation");
    }
    for (String name : JobSchema.fields("Prior")) {
      if (needed.contains(name) && !present.contains(name)) {
        field
            .get(name)
            .report("is required: this " + known.jobName() + " prior needs " + list(needed));
        complete = false;
      } else if (present.contains(name) && !allowed.contains(name) && !SHARED.contains(name)) {
        field
            .get(name)
            .report("does not apply: this " + known.jobName() + " prior takes " + list(allowed));
      }
    }
    return allowed.stream().filter(present::contains).toList();
  }

  private <T> @Nullable T part(Field part, Function<Field, T> reader) {
    T value = part.attempt(reader);
    complete &= value != null;
    return value;
  }

  private void readParameter(Family known, String name) {
    Field parameter = field.get(name);
    Numbers value = part(parameter, f -> Formulas.read(f, variables.scope()));
    if (value != null) {
      parameters.put(name, value);
      part(
          parameter,
          f -> {
            Parameters.check(
                Parameters.rangeInPrior(known, name), new Given(f, value.expression()));
            if (Parameters.range(known, name) == Range.POSITIVE) {
              variables.requireNeverNegative(f, value.expression());
            }
            return value;
          });
    }
  }

  private @Nullable String unitsOfParameters() {
    return parameters.keySet().stream()
        .filter(name -> IN_OWN_UNITS.contains(name) && !Formulas.isFormula(field.get(name)))
        .map(name -> need(parameters.get(name)).units())
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /**
   * Adds the variable, if it is sound, and gives what its name stands for even if it is not, so
   * that the fields that use it are checked too.
   */
  Numbers read(Elements elements) {
    Frame frame = elements.frame(sizes(), complete && family != null);
    Prior prior = field.attempt(f -> prior(frame, elements.grouping()));
    if (prior != null) {
      Variable variable = new Variable(field.key(), prior, frame.labels(), units);
      field.check(f -> Bounds.checkFixed(f, variable));
      variables.add(variable);
    }
    Numbers probabilities = parameters.get("probabilities");
    if (probabilities == null
        && (family == null || family == Family.CATEGORICAL)
        && field.has("probabilities")) {
      throw new Refusal();
    }
    Grouping grouping = elements.grouping();
    return new Numbers(
        Expressions.reference(field.key(), frame.size()),
        frame,
        grouping == null ? null : grouping.elements(),
        probabilities == null ? 0 : probabilities.size(),
        units);
  }

  /** The sizes that the parameters imply. */
  private List<Frame> sizes() {
    List<Frame> sizes = new ArrayList<>();
    parameters.forEach(
        (name, value) -> {
          if (value.size() > 1 && !name.equals("probabilities")) {
            sizes.add(new Frame(value.size(), field.get(name).path() + " has " + value.size()));
          }
        });
    if (covariance != null) {
      int rows = covariance.matrix().rows();
      sizes.add(new Frame(rows, covariance.field().path() + " has " + count(rows, "row")));
    }
    if (correlation != null) {
      sizes.add(
          new Frame(
              correlation.size(),
              field.get("correlation").path() + " covers " + correlation.size()));
    }
    return sizes;
  }

  private Prior prior(Frame frame, @Nullable Grouping grouping) {
    Map<String, Given> given = new LinkedHashMap<>();
    parameters.forEach(
        (name, value) -> {
          Expression fitted = part(field.get(name), f -> fit(f, value, frame, grouping));
          if (fitted != null) {
            given.put(name, new Given(field.get(name), fitted));
          }
        });
    Correlation joint =
        correlation == null
            ? null
            : part(field.get("correlation"), f -> need(correlation).fit(frame));
    if (covariance != null) {
      Covariance matrix =
          need(covariance.field().attempt(f -> Covariance.ofPrior(need(covariance), frame, units)));
      given.put("sd", new Given(covariance.field(), Expressions.constant(matrix.sd())));
      joint =
          frame.size() == 1
              ? null
              : new Correlation(List.of(new Correlation.Given(matrix.correlation())));
    }
    if (!complete || family == null) {
      throw new Refusal();
    }
    field
        .reading()
        .claimValues(
            field, given.values().stream().mapToLong(g -> 4L * g.expression().size()).sum());
    List<Expression> arranged = Parameters.arrange(family, given);
    Bounds bounds = Bounds.of(family, given.get("lower"), given.get("upper"));
    Prior prior = new Prior(family, arranged, bounds.lower(), bounds.upper(), joint);
    if (joint != null && prior.truncated() && !prior.parents().isEmpty()) {
      throw field
          .get(prior.lower() != null ? "lower" : "upper")
          .fault(
              "has no single meaning on a correlated prior whose parameters are"
                  + " inferred; use a lognormal, or state the bound in 'conditions'");
    }
    return prior;
  }

  /** A parameter in the variable's order and units. */
  private Expression fit(Field parameter, Numbers value, Frame frame, @Nullable Grouping grouping) {
    if (parameter.key().equals("probabilities")) {
      return value.expression();
    }
    int[] order = null;
    int[] per = value.per();
    if (grouping != null && per != null) {
      order = grouping.within(per);
      if (order == null) {
        throw parameter.fault("varies within one element of " + field.get("per").path());
      }
    } else if (value.size() > 1 || parameter.node().isArray()) {
      frame.requireSize(parameter, value.size(), "element");
      List<Axis> axes = value.frame().axes();
      order = frame.join(parameter, parameter.path(), axes);
    }
    boolean unmoved =
        order == null
            || value.size() == 1
            || Arrays.equals(order, IntStream.range(0, value.size()).toArray());
    String wanted = IN_OWN_UNITS.contains(parameter.key()) ? units : null;
    Formulas.requireUnits(parameter, variables.scope(), wanted);
    Expression converted = value.in(parameter, wanted);
    return unmoved || order == null ? converted : Expressions.gather(converted, order);
  }
}
