package org.backwind.job.sense;

import static org.backwind.job.document.Wording.number;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.backwind.job.document.Field;
import org.backwind.job.sense.PriorSignal.Part;
import org.backwind.model.Model;
import org.backwind.model.Observations;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.KnownZeros;

/**
 * Compares how the values vary from row to row with how the sources' prior signal does. That finds
 * a sensitivity in wrong units under a background, which keeps the prediction's level about right.
 */
final class Variation {
  /** Half way to a factor of 1,000, with room for an inventory that is well out. */
  private static final double TOO_FAINT = 100;

  private static final double TOO_STRONG = 50;

  /** A minor source shares its pattern with the major ones, so only this much counts for it. */
  private static final double ABSURDLY_FAINT = 1e5;

  /**
   * In its right units, a term is at most this many times the values. The last digits of a steady
   * background can follow the weather, at a slope that no change of units would explain.
   */
  private static final double ROOM = 100;

  /** A correlation of this many standard errors is no accident. */
  private static final double CLEAR_PATTERN = 3.5;

  /** A part that varies by less than this share of its size is a background. */
  private static final double STEADY = 0.25;

  /** A prior whose sd is this many times its centre makes no claim to know the size. */
  private static final double VAGUE = 10;

  /** A prior that reaches past this many times its centre raises those factors in step. */
  private static final double WIDE = 50;

  /** One or two sources may really have stopped. */
  private static final int FEWEST_SOURCES = 3;

  private final Field job;
  private final Model model;
  private final Observations observations;
  private final double[] y;
  private final List<Part> near;
  private final Supplier<List<Part>> far;

  /**
   * @param near the parts at the rows of {@code y}, with their reach at one sd
   * @param far the same far into the priors' tails
   */
  Variation(
      Field job,
      Model model,
      Observations observations,
      double[] y,
      List<Part> near,
      Supplier<List<Part>> far) {
    this.job = job;
    this.model = model;
    this.observations = observations;
    this.y = y;
    this.near = near;
    this.far = far;
  }

  void check() {
    int offset = observations.terms().size();
    List<Integer> sources =
        IntStream.range(0, offset).filter(t -> !steady(near.get(t))).boxed().toList();
    // An offset with no centre, under a flat prior, is a background. Such a term may be a source.
    boolean onlySources = steady(near.get(offset)) || Double.isNaN(near.get(offset).centre()[0]);
    if (!sources.isEmpty() && ((onlySources && faint(sources, TOO_FAINT)) || strong(sources))) {
      return;
    }
    for (int term = 0; term < offset; term++) {
      if (faint(List.of(term), ABSURDLY_FAINT)
          || (sources.contains(term) && strong(List.of(term)))) {
        return;
      }
    }
  }

  private boolean steady(Part part) {
    double[] size = each(i -> Math.abs(part.centre()[i]) + part.up()[i]);
    return spread(size) <= STEADY * size(size);
  }

  /** Whether the values follow the terms' pattern far more strongly than the priors allow. */
  private boolean faint(List<Integer> terms, double factor) {
    double[] signal = signal(terms);
    Line line = Line.through(signal, rest(terms));
    boolean faint =
        line.correlation() * Math.sqrt(y.length) > CLEAR_PATTERN
            && line.slope() > factor
            && line.slope() * size(signal) < ROOM * size(y)
            && line.slope() * size(signal)
                > factor / WIDE * (size(signal) + reach(far.get(), terms));
    if (faint) {
      report(
          terms,
          "its prior signal is about %s, yet the values follow its pattern %s times as strongly"
              .formatted(number(size(signal), 3), number(line.slope(), 2)));
    }
    return faint;
  }

  /**
   * Whether the values vary far less than the terms would make them, at a size the priors state.
   */
  private boolean strong(List<Integer> terms) {
    double[] signal = signal(terms);
    double[] rest = rest(terms);
    List<Variable> variables = new ArrayList<>();
    for (int term : terms) {
      Expressions.variables(observations.terms().get(term).source())
          .forEach(name -> variables.add(model.variable(name)));
    }
    boolean strong =
        spread(signal) > TOO_STRONG * spread(rest)
            && spread(rest) > 0
            && reach(near, terms) < VAGUE * size(signal)
            && variables.stream().mapToInt(Variable::size).sum() >= FEWEST_SOURCES
            && variables.stream().allMatch(this::statesSize);
    if (strong) {
      report(
          terms,
          "its prior signal varies by about %s from row to row, yet the values vary by only %s"
              .formatted(number(spread(signal), 3), number(spread(rest), 3)));
    }
    return strong;
  }

  /**
   * A prior such as uniform(0, 1e9) has a large centre only because it is wide. One that is centred
   * near 1 scales an inventory.
   */
  private boolean statesSize(Variable variable) {
    Prior prior = variable.prior();
    if (prior.family() == Family.NORMAL) {
      return KnownZeros.of(prior.parameters().get(0), variable.size()).length < variable.size();
    }
    return prior.family() == Family.LOGNORMAL
        || Arrays.stream(new Extents(model, 0.5).of(variable.reference()).centre())
            .allMatch(centre -> 0.5 <= centre && centre <= 2);
  }

  private void report(List<Integer> terms, String evidence) {
    Field all = job.get("sensitivity");
    Field culprit =
        terms.size() == 1 ? all.get(observations.terms().get(terms.get(0)).name()) : all;
    culprit.report(
        "is probably in other units than observations.values: " + evidence + Mismatch.WAIVER);
  }

  private static double reach(List<Part> parts, List<Integer> terms) {
    return terms.stream().mapToDouble(t -> size(parts.get(t).up())).sum();
  }

  private double[] signal(List<Integer> terms) {
    return each(i -> terms.stream().mapToDouble(t -> near.get(t).centre()[i]).sum());
  }

  /** The values less what the other parts predict. */
  private double[] rest(List<Integer> terms) {
    return each(
        i ->
            y[i]
                - IntStream.range(0, near.size())
                    .filter(part -> !terms.contains(part))
                    .mapToDouble(part -> near.get(part).centre()[i])
                    .filter(Double::isFinite)
                    .sum());
  }

  private double[] each(IntToDoubleFunction value) {
    return IntStream.range(0, y.length).mapToDouble(value).toArray();
  }

  private static double size(double[] values) {
    return Arrays.stream(values).map(Math::abs).average().orElseThrow();
  }

  /** The mean absolute deviation. */
  private static double spread(double[] values) {
    double mean = Arrays.stream(values).average().orElseThrow();
    return size(Arrays.stream(values).map(value -> value - mean).toArray());
  }
}
