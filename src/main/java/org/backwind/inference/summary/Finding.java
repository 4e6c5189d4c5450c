package org.backwind.inference.summary;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.inference.Posterior;
import org.backwind.inference.mcmc.SampledPosterior;
import org.jspecify.annotations.Nullable;

/**
 * Something to know before trusting a result.
 *
 * @param kind a fixed name for programs, such as {@code errorsTooSmall}
 * @param subjects the sites or elements that it holds for, worst first; empty for the whole job
 * @param evidence the figures behind the message, for the worst subject
 */
public record Finding(
    String kind,
    List<String> subjects,
    String message,
    Map<String, @Nullable Double> evidence,
    String remedy) {

  /** The finding, if any, that a job's draws cannot be trusted. */
  public static Stream<Finding> unconverged(Posterior posterior, String job) {
    List<String> failures =
        posterior instanceof SampledPosterior sampled ? sampled.report().failures() : List.of();
    return failures.isEmpty()
        ? Stream.empty()
        : Stream.of(
            new Finding(
                "unconverged",
                List.of(),
                job
                    + " did not converge, so these figures may be wrong. "
                    + String.join(" ", failures),
                Map.of(),
                "Allow it more sampling.maxSeconds, or narrow the priors that the data leave open."));
  }

  /** The finding, if any, that some quantities are not numbers in every draw. */
  public static Stream<Finding> undefined(Map<String, Estimate> quantities) {
    Suspects undefined =
        new Suspects(
            "undefinedQuantity",
            "%s is not a finite number in every draw, so it has no statistics.",
            "Look for a log or a root of a negative value or a division by zero, and guard it with"
                + " max or where.");
    quantities.forEach(
        (name, estimate) ->
            IntStream.range(0, estimate.mean().size())
                .filter(i -> estimate.mean().get(i) == null)
                .mapToObj(i -> estimate.elementName(name, i))
                .forEach(element -> undefined.add(element, 0, Map.of(), element)));
    return undefined.finding();
  }
}
