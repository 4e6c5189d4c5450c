package org.backwind.inversions;

import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;

/** Lets a job take an array from one that has finished. */
public interface EarlierResults {
  /** Writes the array as a .npy file. */
  void copyArray(String owner, UUID inversion, String array, Path target) throws IOException;
}
