package org.backwind.model;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Variables laid end to end in one state vector. */
public final class Layout {
  private final List<Variable> variables;
  private final Map<String, Integer> offsets = new HashMap<>();
  private final int[] starts;
  private final int size;

  private Layout(List<Variable> variables) {
    this.variables = variables;
    int offset = 0;
    for (Variable variable : variables) {
      offsets.put(variable.name(), offset);
      offset = Math.addExact(offset, variable.size());
    }
    size = offset;
    starts = variables.stream().map(Variable::name).mapToInt(offsets::get).toArray();
  }

  public static Layout of(List<Variable> variables) {
    return new Layout(variables);
  }

  public List<Variable> variables() {
    return variables;
  }

  public int size() {
    return size;
  }

  public boolean contains(String variable) {
    return offsets.containsKey(variable);
  }

  public int offset(String variable) {
    return Objects.requireNonNull(offsets.get(variable), variable);
  }

  /** Just past a variable's last element. */
  public int end(Variable variable) {
    return offset(variable.name()) + variable.size();
  }

  public IntStream elements(Variable variable) {
    return IntStream.range(offset(variable.name()), end(variable));
  }

  /** The elements of some variables. */
  public BitSet elements(Stream<Variable> some) {
    BitSet elements = new BitSet();
    some.forEach(variable -> elements.set(offset(variable.name()), end(variable)));
    return elements;
  }

  /** The variable that an element of the state belongs to. */
  public Variable owner(int element) {
    int found = Arrays.binarySearch(starts, element);
    return variables.get(found >= 0 ? found : -found - 2);
  }

  /** An element's position in its own variable. */
  public int position(int element) {
    return element - offset(owner(element).name());
  }

  /** An element as a job would write it. */
  public String name(int element) {
    Variable owner = owner(element);
    return owner.name()
        + (owner.size() == 1 ? "" : "[" + owner.labels().get(position(element)) + "]");
  }
}
