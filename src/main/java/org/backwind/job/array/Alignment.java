package org.backwind.job.array;

import static org.backwind.job.document.Wording.quote;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.backwind.job.document.Place;
import org.jspecify.annotations.Nullable;

/**
 * How the elements of one array pair with those of another, going by names and labels.
 *
 * @param order for each element of the other, the position of its partner; null if they pair as
 *     they stand
 */
record Alignment(int @Nullable [] order) {
  private static final Alignment AS_THEY_STAND = new Alignment(null);

  /** Null if neither names nor labels connect the two. */
  static @Nullable Alignment of(Place place, List<Axis> own, List<Axis> other, String otherName) {
    if (own.size() != other.size()) {
      return null;
    }
    int[] partner = partners(own, other);
    int[][] orders = new int[other.size()][];
    boolean connected = false;
    boolean moved = false;
    for (int k = 0; k < other.size(); k++) {
      Axis axis = own.get(partner[k]);
      if (axis.size() != other.get(k).size()) {
        throw place.fault(
            "is laid out as %s, and %s as %s"
                .formatted(Axis.describe(own), otherName, Axis.describe(other)));
      }
      Alignment along = along(place, axis, other.get(k), otherName);
      int[] order = along == null ? null : along.order();
      orders[k] = order != null ? order : IntStream.range(0, axis.size()).toArray();
      connected |= along != null;
      moved |= order != null || partner[k] != k;
    }
    if (!connected) {
      return null;
    }
    return moved ? new Alignment(flatten(own, partner, orders)) : AS_THEY_STAND;
  }

  /** For each of the other's axes, the one with its name, or else the first that is left. */
  private static int[] partners(List<Axis> own, List<Axis> other) {
    List<Integer> left = new ArrayList<>(IntStream.range(0, own.size()).boxed().toList());
    int[] partner = new int[other.size()];
    for (int k = 0; k < partner.length; k++) {
      Axis wanted = other.get(k);
      partner[k] = left.stream().filter(j -> own.get(j).namedAs(wanted)).findFirst().orElse(-1);
      left.remove(Integer.valueOf(partner[k]));
    }
    return Arrays.stream(partner).map(j -> j >= 0 ? j : left.remove(0)).toArray();
  }

  private static int[] flatten(List<Axis> own, int[] partner, int[][] orders) {
    int[] flat = {0};
    for (int k = 0; k < partner.length; k++) {
      int stride = (int) Axis.count(own.subList(partner[k] + 1, own.size()));
      int[] along = orders[k];
      int[] outer = flat;
      flat = new int[outer.length * along.length];
      Arrays.setAll(flat, i -> outer[i / along.length] + stride * along[i % along.length]);
    }
    return flat;
  }

  private static @Nullable Alignment along(Place place, Axis own, Axis other, String otherName) {
    if (own.sameAs(other)) {
      return AS_THEY_STAND;
    }
    if (!own.labelled() || !other.labelled()) {
      return own.namedAs(other) ? AS_THEY_STAND : null;
    }
    if (!own.namedAs(other) && own.holdsTimes() != other.holdsTimes()) {
      return null;
    }
    if (own.labels().equals(other.labels()) || own.keys().equals(other.keys())) {
      return AS_THEY_STAND;
    }
    Set<Object> wanted = new HashSet<>(other.keys());
    Map<Object, Integer> positions = new HashMap<>();
    for (int i = 0; i < own.size(); i++) {
      if (!wanted.contains(own.keys().get(i))) {
        if (!own.namedAs(other) && !clash(own, other)) {
          return null;
        }
        throw place.fault(
            "has the label %s along %s, which %s lacks, so the two cannot be paired"
                .formatted(quote(own.label(i)), own, otherName));
      }
      positions.put(own.keys().get(i), i);
    }
    if (positions.size() < wanted.size() && !own.namedAs(other)) {
      return null;
    }
    if (positions.size() < own.size()) {
      throw place.fault(
          "has its labels along %s in another order than %s, and some repeat; put both in one order"
              .formatted(own, otherName));
    }
    return new Alignment(
        other.keys().stream().mapToInt(key -> positions.getOrDefault(key, 0)).toArray());
  }

  /**
   * Whether labels that differ, along dimensions of different names, still show that positions do
   * not match: times that run in different orders, or a name that stands at different places.
   */
  private static boolean clash(Axis own, Axis other) {
    List<Object> a = own.keys();
    List<Object> b = other.keys();
    if (own.holdsTimes()) {
      return IntStream.range(1, a.size()).anyMatch(i -> step(a, i) * step(b, i) < 0);
    }
    Set<Object> theirs = new HashSet<>(b);
    return IntStream.range(0, a.size())
        .filter(i -> !a.get(i).equals(b.get(i)) && theirs.contains(a.get(i)))
        .anyMatch(i -> own.label(i).chars().anyMatch(Character::isLetter));
  }

  private static int step(List<Object> times, int i) {
    return times.get(i) instanceof Long now && times.get(i - 1) instanceof Long before
        ? now.compareTo(before)
        : 0;
  }
}
