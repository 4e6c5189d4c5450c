package org.backwind.job;

import static org.backwind.job.document.Refusal.need;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.backwind.job.array.Range;
import org.backwind.job.document.Field;
import org.backwind.job.formula.Value.Numbers;
import org.backwind.job.sense.Sentinels;
import org.backwind.linalg.MatrixSource;
import org.backwind.model.ErrorModel;
import org.backwind.model.Observations;
import org.backwind.model.Observations.Term;
import org.backwind.model.PerRow;
import org.jspecify.annotations.Nullable;

/** Puts a job's observations together, once its variables and quantities are known. */
record ObservationReader(
    Field job, Rows rows, Variables variables, Map<String, Sensitivity> sensitivities) {
  Observations read() {
    Field field = rows.field();
    ErrorReader errorReader = new ErrorReader(job, rows, variables);
    List<@Nullable Term> terms = new ArrayList<>();
    job.get("sensitivity").anyEntries().forEach(block -> terms.add(block.attempt(this::term)));
    for (Field group : field.get("groups").anyEntries()) {
      group.check(rows::texts);
    }
    boolean[] use = field.get("use").attempt(this::use);
    if (use != null && field.reading().refusesCodes()) {
      field.check(f -> checkSentinels(use));
    }
    PerRow offset = field.attempt(f -> offset(errorReader));
    ErrorModel errors = errorReader.read();
    variables.implyUnits(need(offset).source(), rows.units());
    return new Observations(
        terms.stream().map(term -> need(term)).toList(),
        rows.values(),
        need(use),
        !field.has("values"),
        need(offset),
        errors,
        rows.labels());
  }

  private Term term(Field block) {
    Numbers source = variables.scope().numbers(block, block.key());
    if (job.get("data").has(block.key())) {
      throw block.fault("must name a variable or a quantity, not data");
    }
    MatrixSource matrix = need(sensitivities.get(block.key())).matrix(source, rows);
    Field priorModelled = rows.field().get("priorModelled");
    double[] origin =
        priorModelled.present()
            ? new PriorMeans(priorModelled, variables).of(source.expression())
            : null;
    return new Term(block.key(), source.expression(), matrix, origin);
  }

  private boolean[] use(Field field) {
    boolean[] use = new boolean[rows.frame().size()];
    Arrays.fill(use, true);
    if (field.present()) {
      double[] flags = rows.numbers(field, Range.BOOLEAN, null);
      for (int row = 0; row < use.length; row++) {
        use[row] = flags[row] == 1;
      }
    }
    return use;
  }

  /** Codes are looked for in the arrays as written, before any change of units. */
  private void checkSentinels(boolean[] use) {
    int[] fitted =
        IntStream.range(0, use.length).filter(row -> use[row] && !rows.isMissing(row)).toArray();
    for (String key : List.of("values", "offset", "priorModelled")) {
      Field field = rows.field().get(key);
      if (rows.measured() && field.node().isContainer()) {
        field.check(f -> Sentinels.check(f, rows.numbers(f, Range.ANY, null), fitted));
      }
    }
  }

  private PerRow offset(ErrorReader reader) {
    Field offset = rows.field().get("offset");
    Field priorModelled = rows.field().get("priorModelled");
    if (priorModelled.present()) {
      if (offset.present()) {
        offset.report("cannot be given together with priorModelled, which includes the background");
      }
      return PerRow.of(
          need(priorModelled.attempt(f -> rows.numbers(f, Range.FINITE, rows.units()))));
    }
    return offset.present()
        ? need(offset.attempt(f -> reader.perRow(f, Range.FINITE, rows.units())))
        : PerRow.of(0);
  }
}
