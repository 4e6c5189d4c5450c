package org.backwind.results;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.backwind.inference.summary.PosteriorArrays;
import org.backwind.inversions.EarlierResults;
import org.backwind.inversions.Inversion;
import org.backwind.node.Resources;
import org.backwind.node.Scratch;
import org.backwind.node.Settings;
import org.backwind.node.Sizes;
import org.backwind.web.Problem;
import org.backwind.web.RequestMemory;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** A posterior's arrays, as products named {@code arrays/<name>.<format>}. */
@Component
record ArrayProducts(Solutions solutions, RequestMemory memory, Settings settings)
    implements Product.Maker, EarlierResults {
  private static final String PREFIX = "arrays/";
  private static final int NAMES_IN_A_MESSAGE = 12;

  /** An array that a result has. */
  record ResultArray(String name, int[] shape) {}

  static String productName(String array, ArrayFormat format) {
    return PREFIX + array + "." + format.extension();
  }

  List<ResultArray> list(Solution solution) {
    PosteriorArrays arrays = arraysOf(solution);
    return arrays.names().stream()
        .map(name -> new ResultArray(name, Objects.requireNonNull(arrays.find(name)).shape()))
        .toList();
  }

  @Override
  public boolean makes(String name) {
    return name.startsWith(PREFIX);
  }

  @Override
  public Product make(String name, Inversion inversion, Solution solution) {
    int dot = name.lastIndexOf('.');
    String array = name.substring(PREFIX.length(), dot);
    ArrayFormat format = ArrayFormat.named(name.substring(dot + 1));
    PosteriorArrays arrays = arraysOf(solution);
    PosteriorArrays.Entry entry = arrays.find(array);
    if (entry == null) {
      List<String> some = arrays.names().stream().limit(NAMES_IN_A_MESSAGE).toList();
      throw new Problem(
          HttpStatus.NOT_FOUND,
          "This result has no array '%s'. It has %s and others, listed at %s/arrays."
              .formatted(array, String.join(", ", some), inversion.path()));
    }
    long bytes = (long) ((double) entry.size() * format.bytesPerElement());
    long limit = settings.limits().arraySize().toBytes();
    if (bytes > limit) {
      throw new Problem(
          HttpStatus.CONTENT_TOO_LARGE,
          "%s would take about %s as %s; the limit is %s."
              .formatted(array, Sizes.text(bytes), format.extension(), Sizes.text(limit)));
    }
    return new Product(
        entry.costly(), entry.memoryBytes(), out -> format.write(entry.value(), out));
  }

  @Override
  public void copyArray(String owner, UUID id, String array, Path target) throws IOException {
    try (Resources scope = new Resources()) {
      Inversion inversion = solutions.finished(owner, id);
      Solution solution = solutions.open(inversion, scope);
      Product product = make(productName(array, ArrayFormat.NPY), inversion, solution);
      memory.reserve(array, product.memoryBytes(), scope);
      new Scratch(target).write(product.content());
    }
  }

  private static PosteriorArrays arraysOf(Solution solution) {
    return new PosteriorArrays(solution.posterior(), solution.job().sampling().seed());
  }
}
