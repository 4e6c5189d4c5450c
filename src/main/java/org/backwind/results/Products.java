package org.backwind.results;

import java.io.IOException;
import java.util.List;
import org.backwind.inversions.Inversion;
import org.backwind.node.Resources;
import org.backwind.web.Problem;
import org.springframework.stereotype.Component;

/** Everything that can be computed from a finished job, by name. */
@Component
public record Products(Solutions solutions, List<Product.Maker> makers) {
  /** The product's content can be written until {@code scope} closes. */
  public Product find(Inversion inversion, String name, Resources scope) throws IOException {
    Product.Maker maker =
        makers.stream()
            .filter(candidate -> candidate.makes(name))
            .findFirst()
            .orElseThrow(() -> Problem.notFound("product", name));
    return maker.make(name, inversion, solutions.open(inversion, scope));
  }
}
