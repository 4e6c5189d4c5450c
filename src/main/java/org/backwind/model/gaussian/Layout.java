package org.backwind.model.gaussian;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.backwind.model.Variable;

/** Variables laid end to end in one state vector. */
public final class Layout {
  private final List<Variable> variables;
  private final Map<String, Integer> offsets = new HashMap<>();
  private final int size;

  private Layout(List<Variable> variables) {
    this.variables = variables;
    int offset = 0;
    for (Variable variable : variables) {
      offsets.put(variable.name(), offset);
      offset = Math.addExact(offset, variable.size());
    }
    size = offset;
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

  /** The variable that an element of the state belongs to. */
  public Variable owner(int element) {
    return variables.stream()
        .filter(variable -> element < offset(variable.name()) + variable.size())
        .findFirst()
        .orElseThrow();
  }
}
