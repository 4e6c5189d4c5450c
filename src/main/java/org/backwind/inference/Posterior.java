package org.backwind.inference;

import java.util.Map;
import org.backwind.arrays.DataArray;
import org.backwind.model.Model;

/** What an engine has learnt about a model's variables. */
public interface Posterior {
  Model model();

  /** The arrays to store: with the model, they give this posterior again. */
  Map<String, DataArray> state();
}
