package org.backwind.job.array;

import static org.backwind.job.document.Wording.count;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.backwind.job.document.Place;
import org.jspecify.annotations.Nullable;

/**
 * The elements of a vector, such as a variable or the observations, to which arrays must fit. It
 * learns names and labels from the arrays that join it, so the first of them sets the order.
 */
public final class Frame {
  private record Layout(String owner, List<Axis> axes) {}

  private final int size;
  private final String origin;
  private final List<Layout> layouts = new ArrayList<>();

  /**
   * @param origin where the size comes from, as a clause: "sensitivity.flux has 12 columns"
   */
  public Frame(int size, String origin) {
    this.size = size;
    this.origin = origin;
  }

  /** The frame of something with these axes. */
  public static Frame of(String owner, List<Axis> axes) {
    int size = Math.toIntExact(Axis.count(axes));
    Frame frame = new Frame(size, owner + " has " + count(size, "element"));
    frame.learn(owner, axes);
    return frame;
  }

  /** A frame that can learn more without changing this one. */
  public Frame copy() {
    Frame copy = new Frame(size, origin);
    copy.layouts.addAll(layouts);
    return copy;
  }

  public int size() {
    return size;
  }

  /** Refuses another count of elements, which are called by the noun. */
  public void requireSize(Place place, long other, String noun) {
    if (other != size) {
      throw place.fault("has " + count(other, noun) + ", " + origin);
    }
  }

  /** For each element here, its position among the axes given; null if that is its own. */
  public int @Nullable [] order(Place place, List<Axis> axes) {
    List<Axis> own = squeezed(axes);
    int[] order = null;
    for (Layout layout : layouts) {
      Alignment alignment = Alignment.of(place, own, layout.axes(), layout.owner());
      if (order == null && alignment != null) {
        order = alignment.order();
      }
    }
    return order;
  }

  /** As {@link #order}, and later arrays must agree with this one too. */
  public int @Nullable [] join(Place place, String owner, List<Axis> axes) {
    int[] order = order(place, axes);
    List<Axis> own = squeezed(axes);
    if (order == null) {
      learn(owner, own);
    } else if (own.size() == 1) {
      learn(owner, List.of(own.get(0).pick(order)));
    }
    return order;
  }

  /** Takes note of axes that are in this frame's order already. */
  public void learn(String owner, List<Axis> axes) {
    List<Axis> own = squeezed(axes);
    boolean telling =
        own.size() > 1 || own.stream().anyMatch(axis -> axis.name() != null || axis.labelled());
    if (telling && layouts.stream().noneMatch(layout -> covers(layout.axes(), own))) {
      layouts.add(new Layout(owner, own));
    }
  }

  /** Gives the elements the labels that outputs carry. */
  public void rename(String owner, List<String> labels) {
    layouts.add(0, new Layout(owner, List.of(Axis.labelled(labels))));
  }

  private static boolean covers(List<Axis> known, List<Axis> own) {
    if (known.size() != own.size()) {
      return false;
    }
    for (int k = 0; k < own.size(); k++) {
      Axis axis = own.get(k);
      if (!known.get(k).namedAs(axis) || (axis.labelled() && !known.get(k).labelled())) {
        return false;
      }
    }
    return true;
  }

  /** Without the axes of length 1, unless the vector has one element and its label is at stake. */
  private static List<Axis> squeezed(List<Axis> axes) {
    return axes.size() == 1 ? axes : axes.stream().filter(axis -> axis.size() != 1).toList();
  }

  /** Whether an array that has joined has a dimension of this name. */
  public boolean names(Axis axis) {
    return layouts.stream().flatMap(layout -> layout.axes().stream()).anyMatch(axis::namedAs);
  }

  /** The dimensions that the elements were flattened from, or a single one. */
  public List<Axis> dimensions() {
    return layouts.stream()
        .map(Layout::axes)
        .filter(axes -> axes.size() > 1)
        .findFirst()
        .orElseGet(this::axes);
  }

  /** The axes that label the elements best. */
  public List<Axis> axes() {
    return layouts.stream()
        .map(Layout::axes)
        .filter(axes -> axes.stream().anyMatch(Axis::labelled))
        .findFirst()
        .orElse(layouts.isEmpty() ? List.of(Axis.plain(size)) : layouts.get(0).axes());
  }

  public boolean labelled() {
    return axes().stream().anyMatch(Axis::labelled);
  }

  /** Each element's label, such as {@code 2019-01/UK} over two dimensions, or else its position. */
  public List<String> labels() {
    List<Axis> axes = labelled() ? axes() : List.of(Axis.plain(size));
    // The files are read now, since they may be closed before the labels are wanted.
    axes.forEach(axis -> axis.label(0));
    return new AbstractList<>() {
      @Override
      public String get(int index) {
        String[] parts = new String[axes.size()];
        int rest = Objects.checkIndex(index, size);
        for (int k = parts.length - 1; k >= 0; k--) {
          parts[k] = axes.get(k).label(rest % axes.get(k).size());
          rest /= axes.get(k).size();
        }
        return String.join("/", parts);
      }

      @Override
      public int size() {
        return size;
      }
    };
  }
}
