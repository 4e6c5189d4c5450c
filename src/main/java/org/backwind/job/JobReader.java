package org.backwind.job;

import static org.backwind.job.document.Refusal.need;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.backwind.job.document.Field;
import org.backwind.job.document.Reading;
import org.backwind.job.document.Refusal;
import org.backwind.job.document.Wording;
import org.backwind.job.formula.ConditionReader;
import org.backwind.job.formula.Scope;
import org.backwind.job.formula.Value.Numbers;
import org.backwind.job.grid.Grid;
import org.backwind.job.grid.GridReader;
import org.backwind.job.sense.Mismatch;
import org.backwind.model.Condition;
import org.backwind.model.Engine;
import org.backwind.model.Model;
import org.backwind.model.Observations;
import org.backwind.model.Sampling;
import org.backwind.model.simulation.Simulator.Simulation;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Turns a job's document into its model. Both ways throw {@link InvalidJobException}. */
public final class JobReader {
  private static final int MAX_VARIABLES = 1000;
  private static final int MAX_STATES = 1024;
  private static final int LONGEST_NAME = 1000;

  private final Field job;
  private final Scope scope = new Scope();
  private final Variables variables = new Variables(scope);
  private final Map<String, Sensitivity> sensitivities = new HashMap<>();

  private JobReader(Field job) {
    this.job = job.expect("Job");
  }

  /** Reads a job as submitted, with every check. */
  public static Job check(JsonNode document, ArraySource source, JobLimits limits) {
    return new Reading(source, limits, true)
        .read("the job", document, job -> new JobReader(job).read());
  }

  /** Reads the resolved form of a job that has been checked, and scans none of its matrices. */
  public static Job read(JsonNode resolved, ArraySource source) {
    return new Reading(source, JobLimits.NONE, false)
        .read("the job", resolved, job -> new JobReader(job).read());
  }

  private Job read() {
    String name = job.get("name").optional(JobReader::name);
    if (!job.get("observations").get("allowSentinels").flag()) {
      job.reading().refuseCodes();
    }
    Rows rows = readRows();
    List<Field> priors = declarePriors(rows);
    DerivedReader derived = new DerivedReader(job, scope);
    GridReader gridReader = job.get("grid").optional(field -> new GridReader(field, scope));
    scope.resolve();
    Grid grid = gridReader == null ? null : job.attempt(field -> gridReader.grid());
    checkStates(priors);
    Observations observations =
        rows == null
            ? null
            : job.attempt(f -> new ObservationReader(job, rows, variables, sensitivities).read());
    List<Condition> conditions = ConditionReader.read(job, scope);
    Engine engine = job.get("engine").or("auto").attempt(field -> field.choice(Engine.class));
    Boolean marginalSds = job.get("marginalSds").or(true).attempt(Field::bool);
    SamplingReader samplingReader = new SamplingReader(job.get("priors"), scope);
    Sampling sampling = job.get("sampling").or(Map.of()).attempt(samplingReader::read);
    Field values = job.get("observations").get("values");
    Experiment experiment =
        values.has("simulate") ? values.attempt(f -> Experiment.read(f, samplingReader)) : null;
    boolean allowMismatch = job.get("observations").get("allowMismatch").flag();
    if (job.reading().failed()) {
      throw new Refusal();
    }
    Model model =
        new Model(
            priors.stream().map(prior -> variables.get(prior.key())).toList(),
            observations,
            derived.totals(gridReader == null ? List.of() : gridReader.totals()),
            derived.quantities(),
            conditions);
    Map<String, double[]> truth = Map.of();
    if (experiment != null) {
      Simulation simulation = experiment.run(model);
      model = simulation.model();
      truth = simulation.truth();
    } else if (observations != null
        && !observations.design()
        && job.reading().thorough()
        && !allowMismatch) {
      Mismatch.check(job, model, observations);
    }
    return new Job(
        name,
        job.node(),
        model,
        need(engine),
        need(sampling),
        need(marginalSds),
        job.reading().files(),
        truth,
        grid,
        scope.values());
  }

  private static String name(Field field) {
    if (field.text().length() > LONGEST_NAME || !Scope.printable(field.text())) {
      throw field.fault(
          "must be at most "
              + LONGEST_NAME
              + " characters, with no tabs or line breaks or other control characters");
    }
    return field.text();
  }

  private @Nullable Rows readRows() {
    Field sensitivity = job.get("sensitivity");
    Field observations = job.get("observations");
    if (!observations.present() && (sensitivity.present() || job.has("modelError"))) {
      observations.report("is required in a job with a sensitivity or a modelError");
    }
    if (observations.present()
        && sensitivity.node().isEmpty()
        && !observations.get("offset").node().isString()) {
      sensitivity.report(
          "is required in a job with observations: it maps each variable's name to a matrix");
    }
    Rows rows = observations.optional(field -> new Rows(field, sensitivity));
    for (Field block : sensitivity.anyEntries()) {
      block.check(field -> sensitivities.put(field.key(), Sensitivity.read(field, rows)));
    }
    return rows;
  }

  private List<Field> declarePriors(@Nullable Rows rows) {
    Field field = job.get("priors");
    List<Field> priors = field.anyEntries();
    if (!field.present() || (field.node().isObject() && priors.isEmpty())) {
      field.report("is required: it maps each variable's name to its distribution");
    }
    if (priors.size() > MAX_VARIABLES) {
      String excess = "has %d variables; the limit is %d, and each may be a vector";
      throw field.reading().pastLimit(field, excess.formatted(priors.size(), MAX_VARIABLES));
    }
    for (Field prior : priors) {
      if (prior.key().contains("/")) {
        prior.report("must not have a / in its name, which is part of the routes to its arrays");
      }
      scope.declare(
          prior.key(),
          prior,
          PriorReader.formulas(prior),
          f ->
              new PriorReader(f, variables)
                  .read(new Elements(job, f, sensitivities.get(f.key()), rows)));
    }
    return priors;
  }

  private void checkStates(List<Field> priors) {
    double states = 1;
    for (Field prior : priors) {
      if (scope.find(prior.key()) instanceof Numbers variable && variable.categories() > 0) {
        states *= Math.pow(variable.categories(), variable.size());
        if (states > MAX_STATES) {
          prior.report(
              "brings the categorical variables to %s joint states; at most %d can be summed out"
                  .formatted(Wording.number(states), MAX_STATES));
          return;
        }
      }
    }
  }
}
