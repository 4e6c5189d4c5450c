package org.backwind.inference.summary;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers all that show one kind of trouble, and makes one finding of them. */
final class Suspects {
  /** The chance that one kind of test fires on a job whose model is right, at most. */
  static final double FALSE_ALARMS = 1e-3;

  private static final int MOST_LISTED = 100;
  private static final int MOST_NAMED = 4;

  private record Suspect(
      @Nullable String subject, double gravity, Map<String, Double> evidence, Object[] arguments) {}

  private final String kind;
  private final String message;
  private final String remedy;
  private final List<Suspect> suspects = new ArrayList<>();

  /**
   * @param message a format for the worst suspect's arguments
   */
  Suspects(String kind, String message, String remedy) {
    this.kind = kind;
    this.message = message;
    this.remedy = remedy;
  }

  /**
   * @param subject null for the whole job
   */
  void add(
      @Nullable String subject, double gravity, Map<String, Double> evidence, Object... arguments) {
    suspects.add(new Suspect(subject, gravity, evidence, arguments));
  }

  Stream<Finding> finding() {
    if (suspects.isEmpty()) {
      return Stream.empty();
    }
    suspects.sort(Comparator.comparingDouble(Suspect::gravity).reversed());
    Suspect worst = suspects.get(0);
    List<String> subjects =
        suspects.stream().map(Suspect::subject).filter(Objects::nonNull).distinct().toList();
    List<String> others = subjects.stream().filter(s -> !s.equals(worst.subject())).toList();
    String text = String.format(Locale.ROOT, message, worst.arguments());
    if (!others.isEmpty()) {
      int named = Math.min(MOST_NAMED, others.size());
      text += " This also holds for " + String.join(", ", others.subList(0, named));
      text += named < others.size() ? " and " + (others.size() - named) + " more." : ".";
    }
    Map<String, @Nullable Double> evidence = new TreeMap<>();
    worst.evidence().forEach((name, value) -> evidence.put(name, Numbers.orNull(value)));
    return Stream.of(
        new Finding(kind, subjects.stream().limit(MOST_LISTED).toList(), text, evidence, remedy));
  }
}
