package org.backwind.inference.analytic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.backwind.inference.analytic.GaussianPosteriorTest.assertMoments;
import static org.backwind.linalg.Dense.assertClose;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.backwind.inference.Monitor;
import org.backwind.linalg.Dense;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.SparseMatrix;
import org.backwind.linalg.Tiled;
import org.backwind.model.Correlation;
import org.backwind.model.ErrorModel;
import org.backwind.model.KernelShape;
import org.backwind.model.Model;
import org.backwind.model.Observations;
import org.backwind.model.PerRow;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expressions;
import org.backwind.model.gaussian.Affine;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The routes that only large, sparse or banded problems take. */
class StructureTest {
  private final Random random = new Random(1);

  private Model model(
      MatrixSource sensitivity, double sd, double weight, Correlation.Factor... factors) {
    int rows = sensitivity.rows();
    Random values = new Random(2);
    Prior prior =
        new Prior(
            Family.NORMAL,
            List.of(
                Expressions.constant(sd),
                Expressions.constant(values.doubles(sensitivity.columns(), sd, 2 * sd).toArray())),
            null,
            null,
            factors.length == 0 ? null : new Correlation(List.of(factors)));
    Variable flux =
        new Variable("flux", prior, Collections.nCopies(sensitivity.columns(), ""), null);
    boolean[] use = new boolean[rows];
    IntStream.range(0, rows).forEach(i -> use[i] = i % 11 != 5);
    Observations observations =
        new Observations(
            List.of(new Observations.Term("flux", flux.reference(), sensitivity, null)),
            Dense.random(values, rows),
            use,
            false,
            PerRow.of(0),
            new ErrorModel(
                values.doubles(rows, 1, 2).toArray(),
                null,
                Expressions.constant(weight),
                null,
                null),
            Observations.Labels.NONE);
    return new Model(List.of(flux), observations, List.of(), List.of(), List.of());
  }

  private Correlation.Kernel kernel(KernelShape shape, int size) {
    double[][] points =
        IntStream.range(0, size)
            .mapToObj(i -> new double[] {i + random.nextDouble()})
            .toArray(double[][]::new);
    return new Correlation.Kernel(shape, Expressions.constant(2), points);
  }

  private Correlation.Kernel singular(int size) {
    Correlation.Kernel kernel = kernel(KernelShape.GAUSSIAN, size);
    kernel.points()[1] = kernel.points()[0];
    return kernel;
  }

  /** Rows in no order, each of which sees a few neighbouring steps, or none. */
  private SparseMatrix banded(int rows, int width, int steps, IntUnaryOperator stepOf) {
    return SparseMatrix.ofRows(
        rows,
        width,
        (row, i) -> {
          int first = random.nextInt(steps);
          int end = first + random.nextInt(4);
          IntStream.range(0, width)
              .filter(j -> stepOf.applyAsInt(j) >= first && stepOf.applyAsInt(j) < end)
              .forEach(j -> row.add(j, random.nextGaussian()));
        });
  }

  private static Moments flux(GaussianPosterior posterior) {
    return posterior.posterior(posterior.allVariables());
  }

  /**
   * Every cut of the state, and no cut at all, against the matrices multiplied out. The layouts: a
   * Markov chain in time; three factors; independent steps; no correlation; a singular factor;
   * steps that no row sees; and rows that see every step.
   */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6})
  void everyProjectionGivesTheSameProducts(int layout) {
    int steps = 14;
    Correlation.Factor time =
        layout == 2
            ? new Correlation.Identity(steps)
            : kernel(layout == 1 ? KernelShape.SPHERICAL : KernelShape.EXPONENTIAL, steps);
    Correlation.Factor[] factors =
        switch (layout) {
          case 1 ->
              new Correlation.Factor[] {
                kernel(KernelShape.MATERN32, 3), time, new Correlation.Identity(2)
              };
          case 3 -> new Correlation.Factor[0];
          case 4 -> new Correlation.Factor[] {time, singular(6)};
          default -> new Correlation.Factor[] {time, kernel(KernelShape.GAUSSIAN, 6)};
        };
    int width = layout == 3 ? 2100 : 6 * steps;
    SparseMatrix sensitivity =
        banded(
            layout == 3 ? 40 : layout == 5 ? 12 : 800,
            width,
            steps,
            j -> layout == 1 ? j / 2 % steps : j * steps / width);
    if (layout == 6) {
      SparseMatrix totals = SparseMatrix.of(Dense.source(Dense.random(random, 2, width)));
      sensitivity =
          SparseMatrix.stack(List.of(totals, sensitivity, totals.select(new int[] {1})), width);
    }
    Problem problem = Problem.of(model(sensitivity, 1, 1, factors));
    Stack readings = problem.readings();
    BlockPrior prior = problem.prior().innovations();
    int m = readings.size();

    Matrix j = Matrix.of(sensitivity.select(problem.observed().design().picks()));
    Matrix jb = prior.covarianceTimes(j);
    Matrix root = Dense.matrix(Dense.random(random, m, m + 5));
    Matrix precision = Tiled.symmetricProduct(root, root);
    int[] elements = IntStream.range(0, width).toArray();
    StreamedProjection streamed = new StreamedProjection(readings, prior, elements);
    List<List<Projection>> ways = new ArrayList<>(List.of(List.of(streamed)));
    List<Slabs> cuts =
        Slabs.candidates(width, elements, prior.blocks().isEmpty() ? null : prior.blocks().get(0));
    if (layout == 3) {
      ways.add(List.of(new SparseProjection(readings, prior, elements)));
    }
    List<Band> bands = Band.of(readings, cuts);
    for (Band band : bands) {
      ways.add(
          List.of(new BandedProjection(readings, prior, band), streamed.only(band.longRows())));
    }
    assertThat(ways).hasSizeGreaterThan(2);
    assertThat(bands.stream().anyMatch(band -> band.longRows().length == 3)).isEqualTo(layout == 6);
    for (List<Projection> parts : ways) {
      Matrix signal = Matrix.zeros(m, m);
      parts.forEach(part -> part.addSignalCovariance(signal, done -> {}));
      signal.mirrorLower();
      assertClose(signal.toArray(), Tiled.product(jb, j.t()).toArray(), 1e-13);
      double[] explained = new double[width];
      parts.forEach(part -> part.addExplainedVariance(precision, explained, done -> {}));
      assertClose(explained, Tiled.product(jb.t(), root).rowSquares(), 1e-12);
    }
  }

  /** The offset shares a column with the dense term, and both have constants. */
  @Test
  void denseAndSparseTermsGiveTheSameGramMatrixApart() {
    int rows = 500;
    int width = 90;
    int[] groups = random.ints(rows, 0, 80).toArray();
    Affine dense = Affine.part(5, 8, width).minus(Dense.random(random, 8));
    Affine offset = Affine.part(10, 80, width).minus(Dense.random(random, 80));
    List<Term> terms =
        List.of(
            Term.of(Dense.source(Dense.random(random, rows, 8)), dense),
            Term.of(SparseMatrix.selector(groups, 80), offset));
    int[] picks = IntStream.range(0, rows).filter(i -> i % 7 != 3).toArray();
    Readings readings =
        Readings.independent(
            new Design(terms, picks, Dense.random(random, picks.length), width),
            random.doubles(picks.length, 1, 2).toArray());

    Matrix gram = MixedGram.of(readings, done -> {});
    gram.mirrorLower();
    Matrix whole = Matrix.of(readings.whitened());
    assertClose(gram.toArray(), Tiled.product(whole.t(), whole).toArray(), 1e-13);
  }

  @Test
  void aDriftKeepsItsKroneckerStructure() {
    RandomJob job = new RandomJob(1, 25);
    job.matrix("wide", 25, 96);
    job.matrix("covariates", 96, 3);
    Model model =
        job.model(
            """
            {sensitivity: {flux: @wide}, data: {X: @covariates}, observations: {values: @y, sd: @sd},
             priors: {beta: {distribution: 'flat', size: 3},
                      flux: {distribution: 'normal', mean: 'dot(X, beta)', sd: 1, %s}}}"""
                .formatted(
                    RandomJob.kronecker("100")
                        .replace("[{kernel: 'matern32'", "[{identity: 8}, {kernel: 'matern32'")));
    DenseReference reference = new DenseReference(model, Map.of());
    GaussianPosterior posterior = AnalyticEngine.solve(model, Monitor.NONE);
    assertMoments(flux(posterior), reference.linear(posterior.allVariables()), reference);
  }

  /** A dense matrix that is mostly zeros, with its columns shuffled, with and without long rows. */
  @ParameterizedTest
  @ValueSource(ints = {0, 3})
  void aBandOfSparseRowsGivesTheDenseAnswer(int longRows) {
    int n = 600;
    List<Integer> shuffled = new ArrayList<>(IntStream.range(0, n).boxed().toList());
    Collections.shuffle(shuffled, random);
    double[][] h = new double[900][n];
    SparseMatrix band = banded(h.length, n, n / 2, j -> shuffled.get(j) / 2);
    for (int i = 0; i < h.length; i++) {
      band.read(i, 1, h[i]);
      h[i] = i < longRows ? Dense.random(random, n) : h[i];
      h[i][7] = 1;
    }
    Model model = model(Dense.source(h), 1, 0.5);
    Problem problem = Problem.of(model);
    assertThat(LeastSquares.bySkyline(problem.readings(), problem.prior().innovations()))
        .isNotNull();
    GaussianPosterior sparse = AnalyticEngine.solve(model, Monitor.NONE);
    // A correlation, even this one, rules the band out.
    GaussianPosterior dense =
        AnalyticEngine.solve(
            model(Dense.source(h), 1, 0.5, new Correlation.Given(Dense.source(Dense.identity(n)))),
            Monitor.NONE);
    GaussianPosterior other = GaussianPosteriorTest.solve(model, Solver.Space.OBSERVATION);
    for (GaussianPosterior posterior : List.of(sparse, dense)) {
      assertSame(posterior, other, 1e-9);
      assertClose(flux(posterior).covariance().toArray(), flux(other).covariance().toArray(), 1e-9);
      assertClose(posterior.averagingKernel().toArray(), other.averagingKernel().toArray(), 1e-9);
    }
  }

  private static void assertSame(GaussianPosterior a, GaussianPosterior b, double tolerance) {
    assertClose(flux(a).mean(), flux(b).mean(), tolerance);
    assertClose(flux(a).sd(), flux(b).sd(), tolerance);
    assertClose(
        new double[] {a.dofs(), a.misfit(), a.logEvidence()},
        new double[] {b.dofs(), b.misfit(), b.logEvidence()},
        tolerance);
  }

  /** Counts the rows that are read. */
  private record Counted(MatrixSource source, @Nullable String fingerprint, AtomicLong reads)
      implements MatrixSource {
    @Override
    public int rows() {
      return source.rows();
    }

    @Override
    public int columns() {
      return source.columns();
    }

    @Override
    public void read(int firstRow, int rowCount, double[] into) {
      reads.addAndGet(rowCount);
      source.read(firstRow, rowCount, into);
    }
  }

  @Test
  void anotherPriorOrWeightAndARestoreDoNotReadTheSensitivityAgain() {
    MatrixSource h = Dense.source(Dense.random(random, 20_000, 110));
    AtomicLong reads = new AtomicLong();
    Counted known = new Counted(h, "tall", reads);
    GaussianPosterior first = AnalyticEngine.solve(model(known, 1, 1), Monitor.NONE);
    assertThat(reads.getAndSet(0)).isBetween(18_000L, 20_100L);
    Model changed = model(known, 0.01, 0.25);
    GaussianPosterior cached = AnalyticEngine.solve(changed, Monitor.NONE);
    Matrix kernel = cached.averagingKernel();
    assertThat(reads.get()).isLessThan(100);

    Model unknown = model(new Counted(h, null, reads), 0.01, 0.25);
    GaussianPosterior restored = AnalyticEngine.restore(unknown, cached.state());
    assertSame(restored, cached, 0);
    assertThat(reads.get()).isLessThan(100);
    Parallel.alone(() -> assertSame(AnalyticEngine.solve(unknown, Monitor.NONE), cached, 0));

    // Some rows leave, and those that were not in use join.
    boolean[] use = new boolean[h.rows()];
    IntStream.range(0, use.length).forEach(i -> use[i] = i % 7 != 0);
    assertSame(
        cached.using(use),
        AnalyticEngine.solve(Problem.of(unknown).using(use).model(), Monitor.NONE),
        1e-11);

    Problem problem = Problem.of(unknown);
    Stack readings = problem.readings().after(problem.prior().state());
    LeastSquares byQr = LeastSquares.byQr(readings, problem.prior().innovations());
    assertClose(
        new double[] {cached.misfit() + cached.priorCost(), Arrays.stream(kernel.diagonal()).sum()},
        new double[] {byQr.cost(), cached.dofs()},
        1e-10);
    assertThat(first.dofs()).isGreaterThan(cached.dofs());
  }

  @Test
  void aWideProblemRestoresFromItsFactorWhateverTheThreads() {
    Model model =
        model(
            Dense.source(Dense.random(random, 80, 3600)),
            1,
            1,
            kernel(KernelShape.EXPONENTIAL, 3),
            kernel(KernelShape.MATERN52, 1200));
    GaussianPosterior posterior = AnalyticEngine.solve(model, Monitor.NONE);
    assertThat(posterior.state()).containsKey(Solver.FACTOR);
    GaussianPosterior restored = AnalyticEngine.restore(model, posterior.state());
    assertSame(restored, posterior, 0);
    assertThat(restored.draw(3, 1).of("flux")).isEqualTo(posterior.draw(3, 1).of("flux"));
    Parallel.alone(() -> assertSame(AnalyticEngine.solve(model, Monitor.NONE), posterior, 0));

    boolean[] use = model.observations().use().clone();
    Arrays.fill(use, 20, 40, false);
    assertSame(
        restored.using(use),
        AnalyticEngine.solve(Problem.of(model).using(use).model(), Monitor.NONE),
        1e-11);
  }
}
