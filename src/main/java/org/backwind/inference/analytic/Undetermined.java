package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.stream.Collectors;
import org.backwind.model.Layout;
import org.backwind.model.ModelException;

/** Elements of the state that double precision cannot tell apart from a free choice. */
final class Undetermined extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int MOST_NAMED = 12;

  private final int[] elements;

  Undetermined(int[] elements) {
    this.elements = elements;
  }

  /** The same fault, where the elements that were solved for are these of a larger state. */
  Undetermined within(int[] state) {
    return new Undetermined(Arrays.stream(elements).map(k -> state[k]).toArray());
  }

  ModelException explain(StatePrior prior) {
    Layout layout = prior.layout();
    int[] flats = Arrays.stream(elements).filter(prior.innovations()::flat).toArray();
    if (flats.length > 0) {
      return ModelException.inPrior(
          layout.owner(flats[0]).name(),
          "nothing determines %s: the prior is flat, and the rows in use do not see %s. Give a normal prior, or add observations or conditions"
              .formatted(
                  names(flats, layout),
                  flats.length == 1 ? "it" : "them, or see only a combination of them"));
    }
    return ModelException.inPrior(
        layout.owner(elements[0]).name(),
        "the data fix a combination of %s over 1e12 times more tightly than the prior fixes the rest, which double precision cannot resolve. Narrow the prior or widen the errors, and write an exact relation with =="
            .formatted(names(elements, layout)));
  }

  private static String names(int[] elements, Layout layout) {
    String named =
        Arrays.stream(elements)
            .limit(MOST_NAMED)
            .mapToObj(layout::name)
            .collect(Collectors.joining(", "));
    return elements.length > MOST_NAMED
        ? named + " and " + (elements.length - MOST_NAMED) + " more"
        : named;
  }
}
