package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleConsumer;
import java.util.stream.IntStream;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.NumberArray;
import org.backwind.inference.Monitor;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Tiled;
import org.backwind.model.ModelException;
import org.jspecify.annotations.Nullable;

/** Chooses how to solve a problem, and notes which of its work is worth storing. */
final class Solver {
  /** Which of the two systems to factor. */
  enum Space {
    STATE,
    OBSERVATION;

    /**
     * Up to this many unknowns the state-space form, which never cancels, costs next to nothing.
     */
    private static final int FEW_UNKNOWNS = 64;

    /** The forms cost m·n² + ⅔n³ and 2m²·n + m³, which are equal at about m = 0.7n. */
    static Space cheaper(long readings, long unknowns, long flats) {
      return unknowns > FEW_UNKNOWNS && readings < 0.7 * (unknowns - flats) ? OBSERVATION : STATE;
    }
  }

  /** The packed [J | c]ᵀ·R⁻¹·[J | c] of the fitted observations, before the weight. */
  static final String GRAM = "observationGram";

  /** The packed Cholesky factor of J·B·Jᵀ + R, with flat variables left out of B. */
  static final String FACTOR = "innovationFactor";

  /** BLAS does about this many operations while the database stores a byte, or a file gives one. */
  private static final double FLOPS_PER_STORED_BYTE = 2000;

  private static final double FLOPS_PER_READ_BYTE = 50;

  /** Work below this takes a few milliseconds, and is done again rather than kept. */
  private static final double LEAST_KEPT_FLOPS = 3e8;

  private static final long MOST_STORED_BYTES = 256 << 20;

  /** The worst condition of S that leaves seven digits, and the worst that leaves four. */
  private static final double GOOD_CONDITION = 1e8;

  private static final double BEARABLE_CONDITION = 1e11;

  /** An element whose prior variance is this many times what the data leave counts as vague. */
  private static final double VAGUE = 1e4;

  /** The most unknowns that are solved for in state space although the other form is cheaper. */
  static final int MOST_RESCUED = 4096;

  private final Problem problem;
  private final BlockPrior prior;
  private final Monitor monitor;
  private final Map<String, DataArray> stored;
  private final Map<String, DataArray> kept = new LinkedHashMap<>();

  /** {@code stored} is what an earlier solver of this problem kept, if there was one. */
  Solver(Problem problem, Map<String, DataArray> stored, Monitor monitor) {
    this.problem = problem;
    this.stored = stored;
    this.monitor = monitor;
    prior = problem.prior().innovations();
  }

  Map<String, DataArray> kept() {
    return kept;
  }

  Solution solve() {
    return solve(Space.cheaper(problem.readings().size(), problem.size(), prior.flats().length));
  }

  Solution solve(Space space) {
    Stack readings = problem.readings().after(problem.prior().state());
    try {
      Solution free = space == Space.STATE ? inStateSpace() : inObservationSpace(readings);
      return problem.constraints().size() == 0
          ? free
          : new ConstrainedSolution(free, readings, problem.constraints());
    } catch (Undetermined fault) {
      throw fault.explain(problem.prior());
    }
  }

  private Solution inStateSpace() {
    return StateSpaceSolution.of(problem.readings(), this::gram, problem.prior().state(), prior);
  }

  private Matrix gram() {
    Readings observed = problem.observed();
    Matrix gram =
        observed == null
            ? Matrix.zeros(problem.size() + 1, problem.size() + 1)
            : observedGram(observed);
    for (Readings conditions : problem.conditions()) {
      try (Matrix part = NormalEquations.gram(conditions, rows -> {})) {
        Blas.axpy(1, part, gram);
      }
    }
    phase("factoring", 0.8, 0.8).accept(0);
    return gram;
  }

  private Matrix observedGram(Readings observed) {
    int size = problem.size() + 1;
    double values = (double) observed.size() * size;
    double reading = values * Double.BYTES * FLOPS_PER_READ_BYTE;
    boolean cacheable = values * size + reading > LEAST_KEPT_FLOPS && GramCache.fits(size);
    double[] packed = stored(GRAM, size);
    String key =
        packed == null && cacheable
            ? GramCache.key(observed, Objects.requireNonNull(problem.model().observations()))
            : null;
    packed = key == null ? packed : GramCache.get(key);
    Matrix gram;
    if (packed != null) {
      gram = Packed.unpack(packed, size);
    } else {
      DoubleConsumer progress = phase("reading the sensitivities", 0, 0.8);
      gram =
          NormalEquations.gram(observed, rows -> progress.accept((double) rows / observed.size()));
      packed = key == null ? null : Packed.of(gram);
      if (key != null && packed != null) {
        GramCache.put(key, packed);
      }
    }
    double entries = observed.design().entries();
    if (worthStoring(entries * entries / observed.size() + reading, size)) {
      kept.put(GRAM, NumberArray.vector(packed != null ? packed : Packed.of(gram)));
    }
    gram.scale(observed.weight());
    return gram;
  }

  /** The rows Hᵀ·R⁻¹·H·v of the observations, with no pass over H if its Gram matrix is at hand. */
  Matrix informationTimes(Readings observed, Matrix vectors) {
    int n = problem.size();
    DataArray packed = kept.get(GRAM);
    if (packed != null) {
      Matrix gram = Packed.unpack(packed.numbers(), n);
      gram.mirrorLower();
      gram.scale(observed.weight());
      return Tiled.product(vectors, gram);
    }
    Stack alone = new Stack(List.of(observed), n);
    Matrix product = Matrix.zeros(vectors.rows(), n);
    int height = Math.max(64, (1 << 24) / observed.size());
    for (int from = 0; from < vectors.rows(); from += height) {
      int to = Math.min(vectors.rows(), from + height);
      try (Matrix seen = alone.times(vectors.rows(from, to))) {
        observed.errors().solve(seen.t());
        seen.scale(observed.weight());
        observed.design().addTransposeTimes(seen, product.rows(from, to));
      }
    }
    return product;
  }

  private Solution inObservationSpace(Stack readings) {
    int m = readings.size();
    double[] packed = stored(FACTOR, m);
    DoubleConsumer progress = phase("projecting the prior", 0.1, 0.55);
    progress.accept(0);
    SignalCovariance signal =
        new SignalCovariance(
            readings,
            prior,
            prior.flats(),
            packed == null ? null : Packed.unpack(packed, m),
            progress);
    if (signal.condition() < GOOD_CONDITION) {
      // The sds of a scaffold are no part of the model, so a factor that holds them is not kept.
      boolean scaffolded = problem.constraints().size() > 0 && prior.flats().length > 0;
      if (!scaffolded && worthStoring(2 * readings.entries() * (m + prior.flops()), m)) {
        kept.put(FACTOR, NumberArray.vector(packed != null ? packed : Packed.of(signal.factor())));
      }
    } else {
      signal.close();
      int[] vague = vague(readings);
      boolean affordable = problem.size() <= MOST_RESCUED;
      if (affordable && vague.length > problem.size() / 2) {
        return inStateSpace();
      }
      signal = new SignalCovariance(readings, prior, vague, null, progress);
      if (!(signal.condition() < (affordable ? GOOD_CONDITION : BEARABLE_CONDITION))) {
        signal.close();
        if (affordable) {
          return inStateSpace();
        }
        throw new ModelException(
            "/priors",
            "the priors allow signals over 300,000 times the errors of rows that nearly repeat one another, which double precision cannot resolve for %d unknowns; narrow the priors or widen the errors"
                .formatted(problem.size()));
      }
    }
    return new ObservationSpaceSolution(signal, prior, phase("computing the sds", 0.65, 1));
  }

  /** The flat elements, and as many as can be afforded of the vaguest. A block goes whole. */
  private int[] vague(Stack readings) {
    double[] ratio = readings.columnInformation();
    Arrays.setAll(
        ratio,
        j -> prior.flat(j) ? Double.POSITIVE_INFINITY : ratio[j] * prior.sd(j) * prior.sd(j));
    BitSet chosen = new BitSet();
    Arrays.stream(prior.flats()).forEach(chosen::set);
    int most = chosen.cardinality() + MOST_RESCUED;
    List<Integer> candidates =
        IntStream.range(0, ratio.length)
            .filter(j -> ratio[j] > VAGUE)
            .boxed()
            .sorted(Comparator.comparingDouble(j -> -ratio[j]))
            .toList();
    for (int j : candidates) {
      BlockPrior.Block block =
          prior.blocks().stream()
              .filter(b -> j >= b.offset() && j < b.offset() + b.size())
              .findAny()
              .orElse(null);
      int from = block == null ? j : block.offset();
      int size = block == null ? 1 : block.size();
      if (!chosen.get(j) && chosen.cardinality() + size <= most) {
        chosen.set(from, from + size);
      }
    }
    return chosen.stream().toArray();
  }

  private static boolean worthStoring(double flops, int size) {
    long bytes = Packed.bytes(size);
    return flops > Math.max(LEAST_KEPT_FLOPS, FLOPS_PER_STORED_BYTE * bytes)
        && bytes <= MOST_STORED_BYTES;
  }

  private double @Nullable [] stored(String name, int size) {
    DataArray array = stored.get(name);
    return array != null && (long) array.shape()[0] * Double.BYTES == Packed.bytes(size)
        ? array.numbers()
        : null;
  }

  private DoubleConsumer phase(String name, double from, double to) {
    return fraction -> monitor.progress(name, from + (to - from) * fraction, Double.NaN);
  }
}
