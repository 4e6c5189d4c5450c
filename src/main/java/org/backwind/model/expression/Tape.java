package org.backwind.model.expression;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Evaluates expressions at several points (lanes) at once and differentiates them in reverse mode,
 * without allocating. A tape belongs to one thread.
 */
public final class Tape {
  private final int lanes;
  private final Set<String> differentiated;
  private final Map<Expression, Slots> nodes = new HashMap<>();
  private final Map<String, Slots> inputs = new HashMap<>();
  private final List<Step> forward = new ArrayList<>();
  private final List<Step> backward = new ArrayList<>();
  private final List<double[][]> adjoints = new ArrayList<>();

  /** A tape for values alone. */
  public Tape(List<Expression> outputs, int lanes) {
    this(outputs, lanes, Set.of());
  }

  /** A tape that also gives derivatives by the named variables. */
  public Tape(List<Expression> outputs, int lanes, Set<String> differentiated) {
    this.lanes = lanes;
    this.differentiated = differentiated;
    for (Expression node : Expressions.nodes(outputs)) {
      nodes.put(node, record(node));
    }
  }

  private Slots record(Expression node) {
    if (node instanceof Constant constant) {
      double[][] value = new double[lanes][];
      Arrays.fill(value, constant.values());
      return new Slots(value, null, new Slots[0]);
    }
    if (node instanceof Reference reference) {
      return inputs.computeIfAbsent(
          reference.name(), name -> allocate(node, differentiated.contains(name), new Slots[0]));
    }
    Slots[] arguments = node.arguments().stream().map(this::slots).toArray(Slots[]::new);
    Slots slots =
        allocate(node, Arrays.stream(arguments).anyMatch(Slots::differentiated), arguments);
    Step step = node.step(slots);
    forward.add(step);
    if (slots.differentiated()) {
      backward.add(step);
    }
    return slots;
  }

  private Slots allocate(Expression node, boolean withAdjoint, Slots[] arguments) {
    double[][] adjoint = withAdjoint ? new double[lanes][node.size()] : null;
    if (adjoint != null) {
      adjoints.add(adjoint);
    }
    return new Slots(new double[lanes][node.size()], adjoint, arguments);
  }

  /** The buffers of an output, or of any part of one. */
  public Slots slots(Expression node) {
    return Objects.requireNonNull(nodes.get(node), "the node is not on this tape");
  }

  /** Sets a variable in one lane from {@code values[from…]}. One that no output uses is ignored. */
  public void set(String variable, int lane, double[] values, int from) {
    Slots input = inputs.get(variable);
    if (input != null) {
      System.arraycopy(values, from, input.value[lane], 0, input.value[lane].length);
    }
  }

  public void forward() {
    for (Step step : forward) {
      step.forward();
    }
  }

  /** Zeroes every adjoint, ready for the caller to seed those of the outputs. */
  public void clearAdjoints() {
    for (double[][] adjoint : adjoints) {
      for (double[] lane : adjoint) {
        Arrays.fill(lane, 0);
      }
    }
  }

  public void backward() {
    for (int i = backward.size() - 1; i >= 0; i--) {
      backward.get(i).backward();
    }
  }

  /** After {@link #backward}, adds the derivative by a variable to {@code into[from…]}. */
  public void addGradient(String variable, int lane, double[] into, int from) {
    Slots input = inputs.get(variable);
    if (input != null) {
      double[] adjoint = input.adjoint()[lane];
      for (int i = 0; i < adjoint.length; i++) {
        into[from + i] += adjoint[i];
      }
    }
  }
}
