package org.backwind.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.Map;
import org.backwind.arrays.DataArray;
import tools.jackson.databind.node.ObjectNode;

/** Builds variations on a small job, and reads their faults. */
final class Faults {
  private static final String BASE =
      """
      {sensitivity: {flux: [[1, 2], [3, 4], [5, 6]]},
       observations: {values: [3, 7, 11], sd: 1, site: ['TAC', 'MHD', 'TAC'],
                      time: ['2019-02-01', '2019-01-31T23:00', '2019-01-01T06:00:00Z']},
       priors: {flux: {distribution: 'normal', mean: 1, sd: 0.5}}}
      """;

  private Faults() {}

  /** The small job with these fields merged into it. A null takes a field away. */
  static String with(String changes) {
    return merge((ObjectNode) TestJobs.json(BASE), (ObjectNode) TestJobs.json("{" + changes + "}"))
        .toString();
  }

  private static ObjectNode merge(ObjectNode into, ObjectNode changes) {
    for (var change : changes.properties()) {
      if (into.get(change.getKey()) instanceof ObjectNode old
          && change.getValue() instanceof ObjectNode fields) {
        merge(old, fields);
      } else if (change.getValue().isNull()) {
        into.remove(change.getKey());
      } else {
        into.set(change.getKey(), change.getValue());
      }
    }
    return into;
  }

  static List<Fault> of(String job) {
    return of(job, Map.of());
  }

  static List<Fault> of(String job, Map<String, ? extends DataArray> arrays) {
    return assertThrows(InvalidJobException.class, () -> TestJobs.read(job, arrays)).faults();
  }

  static void assertOnly(List<Fault> faults, String pointer, String detail) {
    assertThat(faults).hasSize(1);
    assertThat(faults.get(0).detail()).contains(detail);
    assertThat(faults.get(0).pointer()).isEqualTo(pointer);
  }
}
