package org.backwind.job;

import static org.backwind.job.document.Refusal.need;
import static org.backwind.job.document.Wording.hint;
import static org.backwind.job.document.Wording.quote;

import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.backwind.job.array.Covariance;
import org.backwind.job.array.Range;
import org.backwind.job.document.Field;
import org.backwind.job.formula.Formulas;
import org.backwind.job.formula.Value.Numbers;
import org.backwind.model.ErrorModel;
import org.backwind.model.ModelError;
import org.backwind.model.ModelError.Persistence;
import org.backwind.model.ModelError.Scale;
import org.backwind.model.PerRow;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.jspecify.annotations.Nullable;

/** Reads the errors: those in {@code observations}, and {@code modelError}. */
record ErrorReader(Field job, Rows rows, Variables variables) {
  ErrorModel read() {
    Field observations = rows.field();
    Field modelField = job.get("modelError");
    Covariance covariance =
        observations
            .get("covariance")
            .optional(f -> Covariance.of(Covariance.square(f), rows.frame(), rows.units()));
    double[] stated = observations.get("sd").optional(this::measurementSd);
    Expression weight = observations.get("weight").or(1).attempt(variables::positive);
    Expression degrees = observations.get("degreesOfFreedom").optional(variables::positive);
    ModelError modelError = modelField.optional(this::modelError);
    refuseCombinations(observations, modelField, modelError);
    double[] sd =
        observations.has("covariance")
            ? need(covariance).sd()
            : observations.has("sd") ? need(stated) : new double[rows.frame().size()];
    if (modelError != null) {
      requireSomeError(modelField.get("sd"), sd, modelError);
    }
    return new ErrorModel(
        sd, covariance == null ? null : covariance.matrix(), need(weight), degrees, modelError);
  }

  private double[] measurementSd(Field field) {
    if (Formulas.isFormula(field)) {
      throw field.fault("must be known; an error that is inferred goes in modelError.sd");
    }
    Range range = job.has("modelError") ? Range.PARTIAL_ERROR_SD : Range.ERROR_SD;
    return orElse(rows.numbers(field, range, rows.units()), Double.POSITIVE_INFINITY);
  }

  private static double[] orElse(double[] values, double forMissing) {
    return Arrays.stream(values).map(v -> Double.isNaN(v) ? forMissing : v).toArray();
  }

  private static void refuseCombinations(
      Field observations, Field modelField, @Nullable ModelError modelError) {
    boolean covariance = observations.has("covariance");
    if (covariance && observations.has("sd")) {
      observations.get("covariance").report("cannot be given together with observations.sd");
    }
    if (!covariance && !observations.has("sd") && !modelField.present()) {
      observations.get("sd").report("is required, unless there is a covariance or a modelError");
    }
    if (observations.has("degreesOfFreedom") && (covariance || modelField.has("timescale"))) {
      observations
          .get("degreesOfFreedom")
          .report(
              "has no single meaning with correlated errors: Student t errors cannot be combined with "
                  + (covariance ? "observations.covariance" : "modelError.timescale"));
    }
    if (covariance
        && modelError != null
        && Arrays.stream(modelError.floor()).anyMatch(floor -> floor > 0)) {
      modelField.get("floor").report("has no single meaning with observations.covariance");
    }
  }

  private void requireSomeError(Field field, double[] sd, ModelError modelError) {
    if (modelError.sd().source() instanceof Constant sigma) {
      for (int row = 0; row < sd.length; row++) {
        if (sd[row] == 0
            && modelError.floor()[row] == 0
            && sigma.at(modelError.sd().element(row)) == 0
            && !rows.isMissing(row)) {
          throw field.fault(
              "is zero at row "
                  + row
                  + ", and so is the measurement error; an error sd must be positive");
        }
      }
    }
  }

  private ModelError modelError(Field field) {
    Scale scale =
        field.expect("ModelError").get("scale").or("constant").attempt(f -> f.choice(Scale.class));
    PerRow sd = field.get("sd").attempt(f -> sigma(f.required(), scale));
    Set<String> of = field.get("of").attempt(f -> signal(f, scale));
    Double power = field.get("power").or(2).attempt(Field::positive);
    double[] floor =
        field
            .get("floor")
            .or(0)
            .attempt(f -> orElse(rows.numbers(f, Range.NOT_NEGATIVE, rows.units()), 0));
    Persistence persistence = field.has("timescale") ? persistence(field) : null;
    if (scale == Scale.OBSERVED && !rows.field().has("values")) {
      throw field.get("scale").fault("cannot be 'observed' in a job without observations.values");
    }
    if (scale == Scale.CONSTANT && need(power) == 2) {
      variables.implyUnits(need(sd).source(), rows.units());
    }
    return new ModelError(need(sd), need(scale), need(of), need(power), need(floor), persistence);
  }

  private PerRow sigma(Field field, @Nullable Scale scale) {
    PerRow sigma = perRow(field, Range.NOT_NEGATIVE, scale == Scale.CONSTANT ? rows.units() : null);
    variables.requireNeverNegative(field, sigma.source());
    return sigma.source() instanceof Constant known && sigma.elements() == null
        ? PerRow.of(orElse(known.values(), 0))
        : sigma;
  }

  /** An array over the rows, or an expression, whose variables may have an element per group. */
  PerRow perRow(Field field, Range range, @Nullable String units) {
    if (!Formulas.isFormula(field)) {
      double[] values = rows.numbers(field, range, units);
      return rows.array(field).rank() == 0 ? PerRow.of(values[0]) : PerRow.of(values);
    }
    Numbers value = Formulas.compile(field, field.text(), variables.scope(), rows.frame());
    Formulas.requireUnits(field, variables.scope(), units);
    if (value.expression() instanceof Constant known) {
      range.check(field, known.values());
    }
    if (value.per() != null || value.size() == 1) {
      return new PerRow(value.in(field, units), value.per());
    }
    rows.frame()
        .requireSize(p -> field.report(p + "; give its variable a 'per'"), value.size(), "element");
    return new PerRow(
        value.as(value.in(field, units)).picked(value.orderIn(field, rows.frame())), null);
  }

  private Set<String> signal(Field field, @Nullable Scale scale) {
    List<Field> items = field.present() ? field.items() : List.of();
    if (items.isEmpty() && scale != null && scale != Scale.CONSTANT) {
      throw field.fault("must name the variables whose signal scales the error");
    }
    Collection<String> keys = job.get("sensitivity").node().propertyNames();
    Set<String> names = new LinkedHashSet<>();
    for (Field item : items) {
      if (!keys.contains(item.text())) {
        item.report(
            "names "
                + quote(item.text())
                + ", which is not a key of sensitivity"
                + hint(item.text(), keys));
      }
      names.add(item.text());
    }
    return scale == Scale.CONSTANT ? Set.of() : names;
  }

  private Persistence persistence(Field field) {
    Expression timescale = field.get("timescale").attempt(variables::hours);
    Grouping series =
        field
            .get("within")
            .or(rows.field().has("site") ? List.of("site") : List.of())
            .attempt(f -> Grouping.read(f, rows));
    double[] seconds = rows.time(field.get("timescale"));
    double first = Arrays.stream(seconds).min().orElseThrow();
    return new Persistence(
        need(timescale),
        need(series).elements(),
        Arrays.stream(seconds).map(s -> (s - first) / 3600).toArray());
  }
}
