package org.backwind.inference.summary;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.model.Model;
import org.backwind.model.Observations;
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

  /** The finding, if any, that some of a model's quantities are not numbers in every draw. */
  public static Stream<Finding> undefined(Model model, Map<String, Estimate> quantities) {
    Observations observations = model.observations();
    if (observations != null && observations.design()) {
      return Stream.empty();
    }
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
