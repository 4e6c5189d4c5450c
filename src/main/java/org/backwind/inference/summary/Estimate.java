package org.backwind.inference.summary;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.commons.statistics.distribution.NormalDistribution;
import org.backwind.inference.diagnostics.Convergence;
import org.backwind.inference.diagnostics.Convergence.Statistics;
import org.backwind.model.Derived;
import org.jspecify.annotations.Nullable;

/** A variable, a total or a quantity in a result. Each statistic has an entry for each label. */
public record Estimate(
    List<String> labels,
    @Nullable String units,
    List<@Nullable Double> mean,
    List<@Nullable Double> sd,
    List<@Nullable Double> mode,
    Map<String, List<@Nullable Double>> quantiles,
    List<@Nullable Double> priorMean,
    List<@Nullable Double> priorSd,
    List<@Nullable Double> uncertaintyReduction,
    List<@Nullable Double> ess,
    List<@Nullable Double> rhat,
    List<@Nullable Double> mcse,
    @Nullable List<List<@Nullable Double>> covariance,
    @Nullable List<@Nullable Double> priorSensitivity,
    @Nullable List<@Nullable Double> truth) {

  /** Where draws come from, which decides the measures of Monte Carlo error that they have. */
  public enum Origin {
    CHAINS,
    /** Exact, so that only the standard error means something. */
    INDEPENDENT,
    /** Made from other draws, whose error they do not show. */
    RESAMPLED
  }

  /** Of a normal posterior. */
  public static Estimate exact(Derived subject, Moments posterior, Moments prior) {
    int size = posterior.mean().length;
    List<@Nullable Double> none = Numbers.list(size, i -> Double.NaN);
    Map<String, List<@Nullable Double>> quantiles =
        quantiles(
            size,
            k -> {
              double p = Convergence.PROBABILITIES.get(k);
              double z = NormalDistribution.of(0, 1).inverseCumulativeProbability(p);
              return i -> posterior.mean()[i] + z * posterior.sd()[i];
            });
    return of(
        subject, posterior, Numbers.list(posterior.mean()), quantiles, prior, none, none, none);
  }

  public static Estimate sampled(
      Derived subject, Statistics[] statistics, Moments prior, Origin origin) {
    boolean chains = origin == Origin.CHAINS;
    Moments posterior =
        new Moments(column(statistics, Statistics::mean), column(statistics, Statistics::sd));
    return of(
        subject,
        posterior,
        Numbers.list(column(statistics, Statistics::mode)),
        quantiles(statistics.length, k -> i -> statistics[i].quantiles()[k]),
        prior,
        Numbers.list(column(statistics, s -> chains ? s.ess() : Double.NaN)),
        Numbers.list(column(statistics, s -> chains ? s.rhat() : Double.NaN)),
        Numbers.list(column(statistics, s -> origin == Origin.RESAMPLED ? Double.NaN : s.mcse())));
  }

  private static Estimate of(
      Derived subject,
      Moments posterior,
      List<@Nullable Double> mode,
      Map<String, List<@Nullable Double>> quantiles,
      Moments prior,
      List<@Nullable Double> ess,
      List<@Nullable Double> rhat,
      List<@Nullable Double> mcse) {
    return new Estimate(
        subject.labels(),
        subject.units(),
        Numbers.list(posterior.mean()),
        Numbers.list(posterior.sd()),
        mode,
        quantiles,
        Numbers.list(prior.mean()),
        Numbers.list(prior.sd()),
        Numbers.list(mode.size(), i -> 1 - posterior.sd()[i] / prior.sd()[i]),
        ess,
        rhat,
        mcse,
        null,
        null,
        null);
  }

  private static double[] column(Statistics[] statistics, ToDoubleFunction<Statistics> part) {
    return Arrays.stream(statistics).mapToDouble(part).toArray();
  }

  private static Map<String, List<@Nullable Double>> quantiles(
      int size, IntFunction<IntToDoubleFunction> byPosition) {
    Map<String, List<@Nullable Double>> quantiles = new LinkedHashMap<>();
    for (int k = 0; k < Convergence.PROBABILITIES.size(); k++) {
      quantiles.put(
          Convergence.PROBABILITIES.get(k).toString(), Numbers.list(size, byPosition.apply(k)));
    }
    return quantiles;
  }

  /** With the parts that only some estimates have. The covariance is given row after row. */
  public Estimate with(
      double @Nullable [] covariances,
      double @Nullable [] sensitivity,
      double @Nullable [] actual) {
    int size = mean.size();
    return new Estimate(
        labels,
        units,
        mean,
        sd,
        mode,
        quantiles,
        priorMean,
        priorSd,
        uncertaintyReduction,
        ess,
        rhat,
        mcse,
        covariances == null
            ? covariance
            : IntStream.range(0, size)
                .mapToObj(i -> Numbers.list(size, j -> covariances[i * size + j]))
                .toList(),
        sensitivity == null ? priorSensitivity : Numbers.list(sensitivity),
        actual == null ? truth : Numbers.list(actual));
  }

  /** NaN where it does not exist. */
  double quantile(double probability, int element) {
    return Numbers.at(quantiles.getOrDefault(Double.toString(probability), List.of()), element);
  }

  /** Such as {@code sigma[TAC]}, or the bare name of a single value. */
  String elementName(String name, int element) {
    return labels.size() == 1 ? name : name + "[" + labels.get(element) + "]";
  }
}
