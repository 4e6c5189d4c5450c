package org.backwind.job;

import java.util.List;
import org.backwind.arrays.DataArray;
import org.jspecify.annotations.Nullable;

/** Where the arrays that a job names come from. Each method may throw {@link Unavailable}. */
public interface ArraySource {
  /** For a document whose arrays are all written out in it. */
  ArraySource NONE =
      new ArraySource() {
        @Override
        public DataFile file(String nameOrId) {
          throw new Unavailable("no files are available");
        }

        @Override
        public DataFile inversionArray(String inversion, String array) {
          return file(inversion);
        }
      };

  /** The file with this part name or id. */
  DataFile file(String nameOrId);

  /**
   * An array of a finished job, as a file of its own with that one array, so that deleting the job
   * does not break those that follow it.
   */
  DataFile inversionArray(String inversion, String array);

  /** A file of arrays. */
  interface DataFile {
    /** What the resolved job calls it. */
    String id();

    String name();

    String sha256();

    /** The names of its arrays. */
    List<String> names();

    /** The array with this name, or the only one. */
    DataArray array(@Nullable String variable);
  }

  /** There is no such file or array. The message becomes the detail of a fault. */
  final class Unavailable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Unavailable(String detail) {
      super(detail);
    }
  }
}
