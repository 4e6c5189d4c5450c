package org.backwind.job;

import static org.backwind.job.document.Refusal.need;
import static org.backwind.job.document.Wording.hint;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.backwind.job.array.ArrayReader;
import org.backwind.job.array.JobArray;
import org.backwind.job.array.Range;
import org.backwind.job.document.Field;
import org.backwind.job.formula.Scope;
import org.backwind.job.formula.Value.Numbers;
import org.backwind.model.Sampling;

/** Reads a job's {@code sampling}. */
record SamplingReader(Field priors, Scope scope) {
  private static final int MAX_ESS = 10_000_000;
  private static final double MAX_SECONDS = 1e8;

  Sampling read(Field field) {
    Long seed = field.expect("Sampling").get("seed").attempt(SamplingReader::seed);
    Long targetEss = field.get("targetEss").or(1000).attempt(f -> f.integer(1, MAX_ESS));
    Double maxSeconds = field.get("maxSeconds").or(3600).attempt(Field::positive);
    String method =
        field
            .get("method")
            .or("hamiltonian")
            .choice(List.of("hamiltonian", "metropolis"), Function.identity());
    Field stepSize = field.get("stepSize");
    if (method.equals("hamiltonian") && stepSize.present()) {
      stepSize.report("is only for the method 'metropolis'");
    }
    Map<String, double[]> steps = method.equals("metropolis") ? steps(stepSize) : null;
    return new Sampling(
        need(seed), need(targetEss).intValue(), Math.min(need(maxSeconds), MAX_SECONDS), steps);
  }

  /** The seed given, or a new one that is recorded and is small enough for any JSON reader. */
  static long seed(Field field) {
    return field
        .or(ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE))
        .integer(Long.MIN_VALUE, Long.MAX_VALUE);
  }

  private Map<String, double[]> steps(Field field) {
    boolean shared = field.node().isNumber();
    Map<String, double[]> given =
        shared || !field.present() ? Map.of() : byVariable(field, Range.POSITIVE);
    Map<String, double[]> steps = new LinkedHashMap<>();
    for (String name : priors.node().propertyNames()) {
      if (scope.find(name) instanceof Numbers variable && variable.categories() == 0) {
        double[] step = shared ? values(field, variable, Range.POSITIVE) : given.get(name);
        if (step != null) {
          steps.put(name, step);
        } else if (!field.has(name)) {
          field
              .get(name)
              .report(
                  "is required: the method 'metropolis' needs a step size for each"
                      + " continuous variable");
        }
      }
    }
    return steps;
  }

  /** An object that has an array for some of the variables. */
  Map<String, double[]> byVariable(Field field, Range range) {
    Map<String, double[]> arrays = new LinkedHashMap<>();
    for (Field entry : field.entries()) {
      entry.check(
          f -> {
            if (!priors.has(f.key())) {
              throw f.fault("is not a variable" + hint(f.key(), priors.node().propertyNames()));
            }
            arrays.put(f.key(), values(f, scope.numbers(f, f.key()), range));
          });
    }
    return arrays;
  }

  private static double[] values(Field field, Numbers variable, Range range) {
    JobArray array = ArrayReader.read(field);
    double[] values = range.check(field, array.numbers(variable.units()));
    return JobArray.pick(values, array.join(variable.frame(), "element"));
  }
}
