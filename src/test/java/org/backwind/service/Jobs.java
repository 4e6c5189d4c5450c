package org.backwind.service;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.backwind.arrays.NumberArray;
import org.backwind.formats.NpyWriter;

/** Small jobs whose answers are known. */
final class Jobs {
  /** Readings 3 and 5 of x, each with sd 1, and a prior of 1 ± 1: the posterior is 3 ± √⅓. */
  static final String EXACT = exact("[[1], [1]]");

  static final double MEAN = 3;
  static final double VARIANCE = 1 / 3.0;

  /** Takes billions of logarithms, whatever the sampler, and little memory. */
  static final String ENDLESS = laborious(100_000, 50_000);

  /** Looks as quick as a small sampled job, since its cost is hidden in an expression. */
  static final String SLOWER_THAN_IT_LOOKS =
      """
      {"priors": {"x": {"distribution": "lognormal", "mean": 1, "sd": 1}}, "data": {"y": [%s3]},
       "logLikelihood": ["-log(1 + sqrt(1 + exp(log(1 + (y - x)^2))))"],
       "sampling": {"seed": 7, "targetEss": 8000}}
      """
          .formatted("2,4,".repeat(50_000));

  private Jobs() {}

  static String exact(String sensitivity) {
    return """
        {"name": "Two readings", "sensitivity": {"x": %s},
         "observations": {"values": [3, 5], "sd": 1},
         "priors": {"x": {"distribution": "normal", "mean": 1, "sd": 1}}}
        """
        .formatted(sensitivity);
  }

  static String withFile(String nameOrId) {
    return exact("{\"file\": \"" + nameOrId + "\"}");
  }

  static byte[] sensitivity() {
    return npy(new NumberArray(new double[] {1, 1}, 2, 1));
  }

  static String sampled(int targetEss) {
    return """
        {"sensitivity": {"x": [[1, 2], [2, 1]]}, "observations": {"values": [3, 5], "sd": 1},
         "priors": {"x": {"distribution": "lognormal", "mean": 1, "sd": 1}},
         "sampling": {"seed": 7, "targetEss": %d}}
        """
        .formatted(targetEss);
  }

  /** Every gradient costs a logarithm for each of about so many rows. Time never runs short. */
  static String laborious(int rows, int targetEss) {
    return """
        {"sensitivity": {"x": 1}, "observations": {"values": [%s3], "sd": 1},
         "modelError": {"sd": 1, "scale": "modelled", "of": ["x"], "power": 1.5},
         "priors": {"x": {"distribution": "lognormal", "mean": 1, "sd": 1}},
         "sampling": {"seed": 7, "targetEss": %d, "maxSeconds": 1e6}}
        """
        .formatted("2,4,".repeat(rows / 2), targetEss);
  }

  /** A job with many unknowns and one observation. */
  static String wide(int unknowns) {
    return """
        {"priors": {"x": {"distribution": "normal", "mean": 0, "sd": 1, "size": %d}},
         "sensitivity": {"x": 1}, "observations": {"values": [3], "sd": 1}}
        """
        .formatted(unknowns);
  }

  static byte[] npy(NumberArray array) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      NpyWriter.write(array, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }
}
