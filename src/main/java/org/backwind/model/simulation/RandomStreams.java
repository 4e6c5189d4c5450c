package org.backwind.model.simulation;

import java.nio.charset.StandardCharsets;
import java.util.UUID;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.simple.RandomSource;

/** Streams that are fixed by a seed and a purpose, and independent if either differs. */
public final class RandomStreams {
  private RandomStreams() {}

  public static long seed(long seed, String purpose) {
    UUID hash = UUID.nameUUIDFromBytes((seed + "/" + purpose).getBytes(StandardCharsets.UTF_8));
    return hash.getMostSignificantBits() ^ hash.getLeastSignificantBits();
  }

  public static UniformRandomProvider of(long seed, String purpose) {
    return RandomSource.XO_SHI_RO_256_PP.create(seed(seed, purpose));
  }
}
