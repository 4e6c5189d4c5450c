package org.backwind.job.sense;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.backwind.job.sense.Extents.Extent;
import org.backwind.linalg.Vectors;
import org.backwind.model.ErrorModel;
import org.backwind.model.Model;
import org.backwind.model.ModelError;
import org.backwind.model.Observations;
import org.backwind.model.Observations.Term;
import org.backwind.model.Prior;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Reference;
import org.jspecify.annotations.Nullable;

/** What the priors predict at some rows, part by part, and how far they let it move. */
final class PriorSignal {
  /**
   * One term's share of the prediction, or the offset's.
   *
   * @param down how much lower the priors let it be
   */
  record Part(double[] centre, double[] down, double[] up) {}

  private final Observations observations;
  private final Extents extents;
  private final int[] rows;

  /** One for each term, and then the offset. */
  private final List<Part> parts = new ArrayList<>();

  PriorSignal(Model model, Observations observations, int[] rows, double tail) {
    this.observations = observations;
    this.rows = rows;
    extents = new Extents(model, tail);
    for (Term term : observations.terms()) {
      parts.add(
          part(
              term,
              term.source() instanceof Reference r ? model.variable(r.name()).prior() : null));
    }
    Extent offset = extents.of(observations.offset().source());
    int[] at = Arrays.stream(rows).map(observations.offset()::element).toArray();
    parts.add(
        new Part(
            Vectors.pick(offset.centre(), at),
            Arrays.stream(at).mapToDouble(i -> offset.centre()[i] - offset.low()[i]).toArray(),
            Arrays.stream(at).mapToDouble(i -> offset.high()[i] - offset.centre()[i]).toArray()));
  }

  /**
   * Independent elements stray in quadrature, except that those bounded below can all be near their
   * bounds at once.
   */
  private Part part(Term term, @Nullable Prior prior) {
    boolean independent = prior != null && prior.correlation() == null && prior.parents().isEmpty();
    boolean normal =
        prior != null && independent && prior.family() == Family.NORMAL && !prior.truncated();
    Extent x = extents.of(term.source());
    double[] origin = term.origin();
    Part part = new Part(new double[rows.length], new double[rows.length], new double[rows.length]);
    double[] h = new double[term.sensitivity().columns()];
    for (int i = 0; i < rows.length; i++) {
      term.sensitivity().read(rows[i], 1, h);
      double[] sums = new double[2];
      double[] squares = new double[2];
      for (int j = 0; j < h.length; j++) {
        if (h[j] != 0) {
          part.centre()[i] += h[j] * (x.centre()[j] - (origin == null ? 0 : origin[j]));
          double falling = Math.abs(h[j]) * (x.centre()[j] - x.low()[j]);
          double rising = Math.abs(h[j]) * (x.high()[j] - x.centre()[j]);
          int side = h[j] > 0 ? 0 : 1;
          sums[side] += normal ? 0 : falling;
          squares[side] += normal ? falling * falling : 0;
          sums[1 - side] += independent ? 0 : rising;
          squares[1 - side] += independent ? rising * rising : 0;
        }
      }
      part.down()[i] = sums[0] + Math.sqrt(squares[0]);
      part.up()[i] = sums[1] + Math.sqrt(squares[1]);
    }
    return part;
  }

  List<Part> parts() {
    return parts;
  }

  double sum(ToDoubleFunction<Part> share) {
    return parts.stream().mapToDouble(share).sum();
  }

  /** The largest error sd that the priors allow at each row. */
  double[] errors() {
    ErrorModel errors = observations.errors();
    ModelError model = errors.modelError();
    double weight = extents.of(errors.weight()).low()[0];
    double[] sigma = model == null ? new double[0] : extents.of(model.sd().source()).high();
    double[] result = new double[rows.length];
    for (int i = 0; i < rows.length; i++) {
      double sd = errors.sd()[rows[i]];
      double variance =
          model == null
              ? 0
              : model.variance(rows[i], sigma[model.sd().element(rows[i])] * scale(model, i), sd);
      result[i] = Math.sqrt((sd * sd + variance) / weight);
    }
    return result;
  }

  /**
   * P, capped at the enhancement observed, since a signal in wrong units must not excuse itself.
   */
  private double scale(ModelError model, int i) {
    if (model.scale() == ModelError.Scale.CONSTANT) {
      return 1;
    }
    List<Term> terms = observations.terms();
    double signal = 0;
    double enhancement = observations.values()[rows[i]];
    for (int t = 0; t < parts.size(); t++) {
      Part part = parts.get(t);
      if (t < terms.size() && model.of().contains(terms.get(t).name())) {
        signal += Math.abs(part.centre()[i]) + part.up()[i];
      } else {
        enhancement -= part.centre()[i];
      }
    }
    return Math.min(signal, Math.abs(enhancement));
  }
}
