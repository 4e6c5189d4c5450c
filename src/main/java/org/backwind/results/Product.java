package org.backwind.results;

import java.io.IOException;
import org.backwind.inversions.Inversion;
import org.backwind.node.Scratch.Content;

/**
 * A file that can be computed from a solution. Making one of these computes nothing yet.
 *
 * @param costly whether a worker should compute it, since it may take more than a second or so
 * @param memoryBytes an estimate of what computing it takes, beside the solution itself
 * @param kept whether to store it even if it is not costly, as it is small beside the work
 */
public record Product(boolean costly, long memoryBytes, Content content, boolean kept) {
  public Product(boolean costly, long memoryBytes, Content content) {
    this(costly, memoryBytes, content, false);
  }

  /** A bean that knows some products by name. Workers ask it too, so a name must say it all. */
  public interface Maker {
    boolean makes(String name);

    /** Throws a {@link org.backwind.web.Problem} if this solution has no such product. */
    Product make(String name, Inversion inversion, Solution solution) throws IOException;
  }
}
