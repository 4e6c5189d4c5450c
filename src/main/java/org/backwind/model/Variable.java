package org.backwind.model;

import java.util.List;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.KnownZeros;
import org.backwind.model.expression.Reference;
import org.jspecify.annotations.Nullable;

/** An unknown vector, with one label for each element. */
public record Variable(String name, Prior prior, List<String> labels, @Nullable String units) {
  public int size() {
    return labels.size();
  }

  public Reference reference() {
    return Expressions.reference(name, size());
  }

  /** The elements of a normal or a lognormal whose sd is zero whatever its parents are. */
  public int[] fixedElements() {
    if (prior.family() != Family.NORMAL && prior.family() != Family.LOGNORMAL) {
      return new int[0];
    }
    return KnownZeros.of(prior.parameters().get(1), size());
  }
}
