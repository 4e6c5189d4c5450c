package org.backwind.model.conditioning;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.backwind.model.Layout;
import org.backwind.model.Variable;

/** The joint states of some categorical variables. */
public final class DiscreteStates {
  private DiscreteStates() {}

  /** Each state gives every variable's values by name. */
  public static List<Map<String, double[]>> of(List<Variable> categorical) {
    Layout layout = Layout.of(categorical);
    int[] radix =
        IntStream.range(0, layout.size())
            .map(e -> layout.owner(e).prior().parameters().get(0).size())
            .toArray();
    List<Map<String, double[]>> states = new ArrayList<>();
    for (int number = 0; number < Arrays.stream(radix).reduce(1, Math::multiplyExact); number++) {
      Map<String, double[]> state = new HashMap<>();
      int rest = number;
      for (int e = 0; e < radix.length; e++) {
        Variable owner = layout.owner(e);
        state.computeIfAbsent(owner.name(), name -> new double[owner.size()])[layout.position(e)] =
            rest % radix[e];
        rest /= radix[e];
      }
      states.add(state);
    }
    return states;
  }
}
