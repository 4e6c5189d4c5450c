package org.backwind.job;

import static org.backwind.job.document.Wording.count;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.backwind.job.array.ArrayReader;
import org.backwind.job.array.Axis;
import org.backwind.job.array.Frame;
import org.backwind.job.array.JobArray;
import org.backwind.job.document.Field;
import org.backwind.job.document.Refusal;
import org.jspecify.annotations.Nullable;

/** What says how many elements a variable has, and what they are, other than its parameters. */
final class Elements {
  private final Field prior;
  private final @Nullable Sensitivity sensitivity;
  private final @Nullable Grouping grouping;
  private final @Nullable Integer size;
  private final @Nullable JobArray labels;
  private final boolean complete;

  /**
   * @param sensitivity null if the job has none for the variable, or it is at fault
   * @param rows null if the job has no observations, or they are at fault
   */
  Elements(Field job, Field prior, @Nullable Sensitivity sensitivity, @Nullable Rows rows) {
    this.prior = prior;
    this.sensitivity = sensitivity;
    if (prior.has("per") && !job.has("observations")) {
      prior.get("per").report("needs observations to group");
    }
    grouping = rows == null ? null : prior.get("per").optional(per -> Grouping.read(per, rows));
    size = prior.get("size").optional(Elements::size);
    labels = prior.get("labels").optional(ArrayReader::read);
    complete =
        job.get("sensitivity").has(prior.key()) == (sensitivity != null)
            && prior.has("per") == (grouping != null)
            && prior.has("size") == (size != null);
  }

  /** A field that states a number of elements. */
  static int size(Field field) {
    long size = field.integer(1, Long.MAX_VALUE);
    field.reading().limitVector(field, size);
    return (int) size;
  }

  @Nullable Grouping grouping() {
    return grouping;
  }

  /**
   * The variable's frame, in the order of its labels or else of its sensitivity's columns.
   *
   * @param implied the sizes of the parameters
   * @param parametersRead whether those are all of them
   */
  Frame frame(List<Frame> implied, boolean parametersRead) {
    Frame frame = firstSize(implied, parametersRead);
    prior.reading().claimVector(prior, frame.size());
    if (size != null) {
      int stated = size;
      prior.get("size").check(field -> frame.requireSize(field, stated, "element"));
    }
    if (grouping != null) {
      frame.requireSize(prior.get("per"), grouping.labels().size(), "element");
    }
    if (labels != null) {
      JobArray array = labels;
      array.field().check(field -> label(frame, array));
    }
    if (grouping != null) {
      List<Axis> groups = List.of(Axis.labelled(grouping.labels()));
      if (frame.join(prior.get("per"), prior.get("per").path(), groups) != null) {
        throw prior
            .get("labels")
            .fault("must keep the order of the elements of 'per', which are sorted");
      }
    }
    if (sensitivity != null && sensitivity.columns() != null) {
      JobArray array = sensitivity.array();
      frame.join(array.field(), array.field().path(), array.columnAxes());
    }
    return frame;
  }

  private Frame firstSize(List<Frame> implied, boolean parametersRead) {
    Frame columns = sensitivity == null ? null : sensitivity.columns();
    if (columns != null) {
      return columns;
    }
    List<Frame> sizes = new ArrayList<>();
    if (grouping != null) {
      int groups = grouping.labels().size();
      sizes.add(new Frame(groups, prior.get("per").path() + " gives " + groups));
    }
    if (size != null) {
      sizes.add(new Frame(size, prior.get("size").path() + " is " + size));
    }
    if (sizes.isEmpty()
        && (!complete
            || (implied.isEmpty()
                && !parametersRead
                && prior.node().valueStream().anyMatch(v -> v.isContainer())))) {
      throw new Refusal();
    }
    sizes.addAll(implied);
    if (labels != null && labels.rank() > 0) {
      prior.reading().limitVector(labels.field(), labels.size());
      sizes.add(new Frame((int) labels.size(), labels.field().path() + " has " + labels.size()));
    }
    sizes.add(
        new Frame(
            1, prior.path() + " has " + count(1, "element") + ", as nothing gives it a 'size'"));
    return sizes.get(0);
  }

  /** Names the elements of a frame that nothing has joined yet. */
  static Frame label(Frame frame, JobArray labels) {
    frame.requireSize(labels.field(), labels.size(), "label");
    List<String> texts = Arrays.asList(JobArray.pick(labels.texts(), labels.join(frame, "label")));
    frame.rename(labels.field().path(), texts);
    return frame;
  }
}
