package org.backwind.job.sense;

import static org.backwind.job.document.Wording.number;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.backwind.job.document.Field;
import org.backwind.job.sense.PriorSignal.Part;
import org.backwind.linalg.Vectors;
import org.backwind.model.Model;
import org.backwind.model.Observations;
import org.jspecify.annotations.Nullable;

/**
 * Reports a prior prediction that misses the observations by orders of magnitude, and looks for the
 * array whose units would explain it. Every test is on medians over a sample of the rows, and fails
 * on NaN, so that a flat prior allows anything.
 */
public final class Mismatch {
  private static final int SAMPLED_ROWS = 201;
  private static final double ONE_SD = 0.16;
  private static final double FAR_TAIL = 1e-4;
  private static final double ERROR_SDS = 4;
  private static final double STUDENT_SCALES = 50;

  /** How many times too large or small counts; a handful of rows is weaker evidence. */
  private static final double GROSS = 20;

  private static final double GROSS_FOR_FEW = 100;
  private static final int FEW_ROWS = 20;

  /** So large an excess is reported even if a prior reaches zero in its tail. */
  private static final double ABSURD = 1e5;

  static final String WAIVER = ". If this is meant, set observations.allowMismatch";

  /** A factor explains the miss if it leaves no more than this share of the values. */
  private static final double CLOSE_FIT = 0.25;

  private static final double LOOSE_FIT = 0.9;

  /**
   * @param part its position among the prediction's parts, or −1 for them all
   * @param left the miss that remains, as a share of the values
   */
  private record Repair(int part, double factor, double left) {}

  private final Field job;
  private final Model model;
  private final Observations observations;
  private final int[] rows;
  private final double[] y;
  private final double observed;
  private final PriorSignal near;
  private final List<Part> parts;
  private final double[] predicted;

  private Mismatch(Field job, Model model, Observations observations, int[] rows) {
    this.job = job;
    this.model = model;
    this.observations = observations;
    this.rows = rows;
    y = Vectors.pick(observations.values(), rows);
    observed = typical(i -> y[i]);
    near = new PriorSignal(model, observations, rows, ONE_SD);
    parts = near.parts();
    predicted =
        IntStream.range(0, rows.length)
            .mapToDouble(i -> near.sum(part -> part.centre()[i]))
            .toArray();
  }

  public static void check(Field job, Model model, Observations observations) {
    // Rows of zeros are constraints, such as smoothing terms, and say nothing of units.
    int[] fitted =
        Arrays.stream(observations.fittedRows())
            .filter(row -> observations.values()[row] != 0)
            .toArray();
    int count = Math.min(SAMPLED_ROWS, fitted.length);
    if (count > 0) {
      int[] sample =
          IntStream.range(0, count)
              .map(k -> fitted[(int) ((long) k * fitted.length / count)])
              .toArray();
      new Mismatch(job, model, observations, sample).check();
    }
  }

  private void check() {
    double miss = typical(i -> y[i] - predicted[i]);
    double sd = typical(i -> observations.errors().sd()[rows[i]]);
    if (miss > ERROR_SDS * sd && miss > observed / 2) {
      Repair repair = repair();
      PriorSignal far = far();
      if (gross(repair, far) || (repair != null && vanished(repair, far))) {
        report(repair);
        return;
      }
    }
    if (rows.length >= FEW_ROWS) {
      new Variation(job, model, observations, y, parts, () -> far().parts()).check();
    }
  }

  private PriorSignal far() {
    return new PriorSignal(model, observations, rows, FAR_TAIL);
  }

  private boolean gross(@Nullable Repair repair, PriorSignal far) {
    double size = typical(i -> predicted[i]);
    boolean few = rows.length < FEW_ROWS;
    double[] error = near.errors();
    if (size > ABSURD * observed && !few) {
      return typical(i -> (y[i] - predicted[i]) / allowed(near, i)) > 1;
    }
    double tooSmall = observed / typical(i -> Math.abs(predicted[i]) + allowed(near, i) + error[i]);
    double tooLarge = size / (observed + typical(i -> error[i]));
    // A background dilutes the excess of a part that is a thousand times too large.
    boolean diluted =
        repair != null && repair.factor() < 1 && repair.left() < CLOSE_FIT && tooLarge > 2;
    return (diluted || Math.max(tooSmall, tooLarge) > (few ? GROSS_FOR_FEW : GROSS)) && beyond(far);
  }

  /** Whether most values lie beyond what the priors and the errors allow. */
  private boolean beyond(PriorSignal signal) {
    double[] error = signal.errors();
    double sds = observations.errors().degreesOfFreedom() == null ? ERROR_SDS : STUDENT_SCALES;
    return typical(i -> (y[i] - predicted[i]) / (allowed(signal, i) + sds * error[i])) > 1;
  }

  private double allowed(PriorSignal signal, int i) {
    return signal.sum(part -> y[i] > predicted[i] ? part.up()[i] : part.down()[i]);
  }

  /**
   * Whether one part is negligible as given and would explain the miss in other units. A wide prior
   * on the rest could absorb that miss, and would then report a background as emissions.
   */
  private boolean vanished(Repair repair, PriorSignal far) {
    if (repair.part() < 0 || repair.factor() < 1) {
      return false;
    }
    Part part = far.parts().get(repair.part());
    double most = typical(i -> Math.abs(part.centre()[i]) + part.up()[i]);
    return repair.left() < CLOSE_FIT
        && GROSS * most < observed
        && typical(i -> (y[i] - predicted[i]) / allowed(near, i)) > 2;
  }

  /** The part that fits best in other units, unless rescaling them all is clearly better. */
  private @Nullable Repair repair() {
    return IntStream.range(-1, parts.size())
        .mapToObj(this::rescaled)
        .filter(repair -> repair.factor() != 1 && repair.left() < LOOSE_FIT)
        .min(Comparator.comparingDouble(repair -> repair.left() * (repair.part() < 0 ? 1.5 : 1)))
        .orElse(null);
  }

  /** Takes the power of 1,000 that brings a part nearest to what the others leave for it. */
  private Repair rescaled(int part) {
    double[] own = part < 0 ? predicted : parts.get(part).centre();
    double[] room =
        IntStream.range(0, y.length)
            .mapToDouble(i -> y[i] - (part < 0 ? 0 : others(part, i)))
            .toArray();
    double factor =
        Math.pow(1000, Math.rint(Math.log10(typical(i -> room[i]) / typical(i -> own[i])) / 3));
    return new Repair(part, factor, typical(i -> room[i] - factor * own[i]) / observed);
  }

  /** Summed afresh, since taking a huge part from the whole would lose the rest to rounding. */
  private double others(int part, int i) {
    return IntStream.range(0, parts.size())
        .filter(k -> k != part)
        .mapToDouble(k -> parts.get(k).centre()[i])
        .sum();
  }

  private void report(@Nullable Repair repair) {
    Field fields = job.get("observations");
    String sizes =
        "the priors predict about %s where the values are about %s"
            .formatted(number(median(i -> predicted[i]), 3), number(median(i -> y[i]), 3));
    double level = median(i -> y[i]);
    boolean background =
        typical(i -> y[i] - level) < CLOSE_FIT * Math.abs(level)
            && Math.abs(level) > typical(i -> predicted[i]);
    if (repair == null || (background && repair.left() > CLOSE_FIT)) {
      String cause =
          background
              ? "a background may be missing (give an offset or a boundary variable), or units may differ"
              : "check the units of the values, the sensitivity and the priors";
      fields
          .get("values")
          .report(
              "is far beyond what the priors and errors allow: " + sizes + "; " + cause + WAIVER);
    } else if (repair.part() < 0) {
      fields
          .get("values")
          .report(
              ("is probably in other units than the model: %s, and they agree if the"
                      + " values are multiplied by %s, or the sensitivity divided by that%s")
                  .formatted(sizes, number(1 / repair.factor()), WAIVER));
    } else {
      Field offset = fields.get(fields.has("priorModelled") ? "priorModelled" : "offset");
      Field culprit =
          repair.part() < observations.terms().size()
              ? job.get("sensitivity").get(observations.terms().get(repair.part()).name())
              : offset;
      boolean either = rescaled(-1).factor() == repair.factor() && rescaled(-1).left() < LOOSE_FIT;
      culprit.report(
          ("is probably in other units than observations.values: %s, and they agree"
                  + " best if it is multiplied by %s%s%s")
              .formatted(
                  sizes,
                  number(repair.factor()),
                  either ? ", or the values divided by that" : "",
                  WAIVER));
    }
  }

  private double typical(IntToDoubleFunction value) {
    return median(i -> Math.abs(value.applyAsDouble(i)));
  }

  /** NaN if any value is. */
  private double median(IntToDoubleFunction value) {
    double[] sorted = IntStream.range(0, rows.length).mapToDouble(value).sorted().toArray();
    return Double.isNaN(sorted[sorted.length - 1]) ? Double.NaN : sorted[(sorted.length - 1) / 2];
  }
}
