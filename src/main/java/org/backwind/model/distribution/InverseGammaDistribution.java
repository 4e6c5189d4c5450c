package org.backwind.model.distribution;

import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.statistics.distribution.ContinuousDistribution;
import org.apache.commons.statistics.distribution.GammaDistribution;

/** scale / G, where G is a standard gamma variable. Commons Statistics lacks it. */
final class InverseGammaDistribution implements ContinuousDistribution {
  private final GammaDistribution gamma;
  private final double scale;

  InverseGammaDistribution(double shape, double scale) {
    this.gamma = GammaDistribution.of(shape, 1);
    this.scale = scale;
  }

  @Override
  public double density(double x) {
    return x > 0 ? gamma.density(scale / x) * scale / x / x : 0;
  }

  @Override
  public double cumulativeProbability(double x) {
    return x > 0 ? gamma.survivalProbability(scale / x) : 0;
  }

  @Override
  public double survivalProbability(double x) {
    return x > 0 ? gamma.cumulativeProbability(scale / x) : 1;
  }

  @Override
  public double inverseCumulativeProbability(double p) {
    return scale / gamma.inverseSurvivalProbability(p);
  }

  @Override
  public double inverseSurvivalProbability(double p) {
    return scale / gamma.inverseCumulativeProbability(p);
  }

  @Override
  public double getMean() {
    return gamma.getShape() > 1 ? scale / (gamma.getShape() - 1) : Double.NaN;
  }

  @Override
  public double getVariance() {
    return gamma.getShape() > 2 ? getMean() * getMean() / (gamma.getShape() - 2) : Double.NaN;
  }

  @Override
  public double getSupportLowerBound() {
    return 0;
  }

  @Override
  public double getSupportUpperBound() {
    return Double.POSITIVE_INFINITY;
  }

  @Override
  public Sampler createSampler(UniformRandomProvider random) {
    Sampler standard = gamma.createSampler(random);
    return () -> scale / standard.sample();
  }
}
