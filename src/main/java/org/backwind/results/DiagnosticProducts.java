package org.backwind.results;

import org.backwind.inference.summary.Diagnostics;
import org.backwind.inversions.Inversion;
import org.backwind.web.Json;
import org.springframework.stereotype.Component;

/** The diagnostics that are computed on request, with or without refitting. */
@Component
final class DiagnosticProducts implements Product.Maker {
  static String productName(boolean refit) {
    return refit ? "diagnostics-refit.json" : "diagnostics.json";
  }

  @Override
  public boolean makes(String name) {
    return name.equals(productName(true)) || name.equals(productName(false));
  }

  @Override
  public Product make(String name, Inversion inversion, Solution solution) {
    boolean refit = name.equals(productName(true));
    return new Product(
        Diagnostics.costly(solution.posterior(), refit),
        Diagnostics.memoryBytes(solution.posterior()),
        out ->
            Json.MAPPER.writeValue(
                out, Diagnostics.of(solution.posterior(), solution.job().sampling(), refit)),
        true);
  }
}
