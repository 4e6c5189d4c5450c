package org.backwind.inference.analytic;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.SparseMatrix;
import org.backwind.model.ErrorModel;
import org.backwind.model.ModelError;
import org.backwind.model.Observations;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the observations' Gram matrices, which depend on neither the prior nor the weight, so that
 * an ensemble reads its sensitivities once. The least recently used go first.
 */
final class GramCache {
  private static final long MOST_BYTES =
      Math.min(512L << 20, Runtime.getRuntime().maxMemory() / 16);

  private static final Map<String, double[]> PACKED = new LinkedHashMap<>(16, 0.75f, true);

  private GramCache() {}

  static synchronized double @Nullable [] get(String key) {
    return PACKED.get(key);
  }

  static boolean fits(int size) {
    return Packed.bytes(size) <= MOST_BYTES;
  }

  static synchronized void put(String key, double[] packed) {
    PACKED.put(key, packed);
    Iterator<double[]> oldest = PACKED.values().iterator();
    while (PACKED.values().stream().mapToLong(values -> values.length).sum() * Double.BYTES
        > MOST_BYTES) {
      oldest.next();
      oldest.remove();
    }
  }

  /** A digest of all that the matrix depends on, or null if some content has no fingerprint. */
  static @Nullable String key(Readings readings, Observations observations) {
    Digest digest = new Digest();
    Design design = readings.design();
    digest.add(design.width(), design.terms().size()).add(design.picks()).add(design.known());
    for (Term term : design.terms()) {
      digest.add(term.given()).add(term.source().slope()).add(term.source().constant());
    }
    ErrorModel errors = observations.errors();
    digest.add(errors.sd()).add(KnownErrors.modelVariance(observations, observations.values()));
    if (errors.covariance() != null) {
      digest.add(errors.covariance());
    }
    ModelError.Persistence persistence =
        errors.modelError() == null ? null : errors.modelError().persistence();
    if (persistence != null) {
      digest
          .add(persistence.series())
          .add(persistence.hours())
          .add(new double[] {KnownErrors.timescale(observations)});
    }
    return digest.complete ? HexFormat.of().formatHex(digest.sha.digest()) : null;
  }

  private static final class Digest {
    /**
     * A matrix without a fingerprint is read for its digest, if it has at most this many values.
     */
    private static final long MOST_READ = 1 << 21;

    private final MessageDigest sha;
    private boolean complete = true;

    Digest() {
      try {
        sha = MessageDigest.getInstance("SHA-256");
      } catch (NoSuchAlgorithmException e) {
        throw new IllegalStateException(e);
      }
    }

    Digest add(int... values) {
      ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES * (values.length + 1));
      bytes.asIntBuffer().put(values.length).put(values);
      sha.update(bytes);
      return this;
    }

    Digest add(double[] values) {
      ByteBuffer bytes = ByteBuffer.allocate(Double.BYTES * (values.length + 1));
      bytes.asDoubleBuffer().put(values.length).put(values);
      sha.update(bytes);
      return this;
    }

    Digest add(MatrixSource matrix) {
      add(matrix.rows(), matrix.columns());
      String fingerprint = matrix.fingerprint();
      if (fingerprint != null) {
        return add(fingerprint.chars().toArray());
      }
      complete &= Term.entries(matrix) <= MOST_READ;
      if (complete) {
        SparseMatrix sparse = SparseMatrix.of(matrix);
        add(IntStream.rangeClosed(0, sparse.rows()).map(sparse::start).toArray());
        add(IntStream.range(0, sparse.entries()).map(sparse::column).toArray());
        add(IntStream.range(0, sparse.entries()).mapToDouble(sparse::value).toArray());
      }
      return this;
    }
  }
}
