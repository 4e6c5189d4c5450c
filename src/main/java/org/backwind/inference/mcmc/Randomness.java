package org.backwind.inference.mcmc;

import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import org.apache.commons.rng.simple.RandomSource;

/** A stream of random numbers that a seed fixes, and from which independent streams branch. */
final class Randomness {
  private final UniformRandomProvider uniform;
  private final ZigguratSampler.NormalizedGaussian normal;

  Randomness(long seed) {
    uniform = RandomSource.XO_SHI_RO_256_PP.create(seed);
    normal = ZigguratSampler.NormalizedGaussian.of(uniform);
  }

  Randomness branch() {
    return new Randomness(uniform.nextLong());
  }

  UniformRandomProvider source() {
    return uniform;
  }

  double uniform() {
    return uniform.nextDouble();
  }

  double normal() {
    return normal.sample();
  }

  void fillNormal(double[] values) {
    for (int i = 0; i < values.length; i++) {
      values[i] = normal.sample();
    }
  }

  double[] normals(int size) {
    double[] values = new double[size];
    fillNormal(values);
    return values;
  }
}
