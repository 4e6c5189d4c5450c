package org.backwind.model.density;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;
import org.backwind.linalg.Vectors;
import org.backwind.model.ErrorModel;
import org.backwind.model.ModelError;

/**
 * Independent errors with a {@code power} of about 2, in floats. A row with the residual r and the
 * variance v = max(floor², sd² + (σP)²) pulls on its prediction by w·r / (αv + βr²), where α = ν /
 * (ν + 1) and β = w / (ν + 1). One formula covers every case, since a branch that is taken for the
 * first time would throw away the compiled loop.
 */
final class FloatRows implements RoughRows {
  /** Within this of 2, as RHIME's 1.99 is, |σP|^(power − 2) is as good as constant in each row. */
  static final double POWER_RANGE = 0.02;

  private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;

  private final Likelihood likelihood;
  private final FloatGroups groups;

  /** The size of σ, which P takes over so that both fit in floats. */
  private final double sigmaUnit;

  private final float[] centreResidual;
  private final float[] centreScale;
  private final float[] measurement;
  private final float[] floor;
  private final float[] scaleSlope;

  private final float[] sigma;
  private final float[] bySigma;

  /** 1 + βr²/αv. */
  private final float[] excess;

  private final float[] misfits = new float[SPECIES.length()];

  FloatRows(RoughLikelihood rough) {
    likelihood = rough.likelihood;
    int[] rows = likelihood.rows;
    double[] sd = rough.sd;
    Residuals at = rough.centreResiduals;
    ErrorModel errors = likelihood.observations.errors();
    ModelError model = errors.modelError();
    double largest = Arrays.stream(at.sigma).map(Math::abs).max().orElseThrow();
    sigmaUnit = largest > 0 ? largest : 1;
    centreResidual = floats(i -> at.residual[i] / sd[i], 0);
    double beyond = model == null ? 0 : model.power() / 2 - 1;
    IntToDoubleFunction unit =
        i ->
            sigmaUnit * Math.pow(Math.max(Math.abs(at.sigma[i] * at.scale[i]), sd[i] / 10), beyond);
    centreScale = floats(i -> model == null ? 0 : unit.applyAsDouble(i) * at.scale[i] / sd[i], 0);
    measurement = floats(i -> Math.pow(errors.sd()[rows[i]] / sd[i], 2), 1);
    floor = floats(i -> model == null ? 0 : Math.pow(model.floor()[rows[i]] / sd[i], 2), 0);
    scaleSlope = floats(i -> unit.applyAsDouble(i) * at.scaleSign(), 0);
    sigma = floats(i -> at.sigma[i] / sigmaUnit, 0);
    bySigma = floats(i -> 0, 0);
    excess = floats(i -> 1, 1);
    groups = new FloatGroups(likelihood);
  }

  private float[] floats(IntToDoubleFunction value, float padding) {
    float[] values = new float[likelihood.rows() + PADDING];
    for (int i = 0; i < values.length; i++) {
      values[i] = i < likelihood.rows() ? (float) value.applyAsDouble(i) : padding;
    }
    return values;
  }

  @Override
  public void differentiate(double[] inputs, float[] first, float[] second, double[] byInputs) {
    double w = likelihood.weight.at(inputs, 0);
    double nu = likelihood.degreesOfFreedom.at(inputs, 0);
    if (likelihood.sigma.inferred()) {
      groups.spread(inputs, 1 / sigmaUnit, sigma);
    }
    double misfit = sweep((float) (w * (1 + 1 / nu)), (float) (w / nu), first, second);
    if (likelihood.sigma.inferred()) {
      groups.collect(bySigma, 1 / sigmaUnit, byInputs);
    }
    // The next product rewrites the rest. A NaN from a wild trajectory would stay here for ever.
    int m = likelihood.rows();
    Arrays.fill(first, m, first.length, 0);
    Arrays.fill(second, likelihood.hasSecond() ? m : 0, second.length, 0);
    likelihood.weight.addTo(byInputs, 0, IndependentNoise.byWeight(m, misfit, w));
    if (likelihood.degreesOfFreedom.inferred()) {
      likelihood.degreesOfFreedom.addTo(
          byInputs,
          0,
          IndependentNoise.byDegreesOfFreedom(m, misfit, Vectors.sumOfLogs(excess), nu));
    }
  }

  /** Takes w/α and β/α, and returns the sum of each row's residual times its pull. */
  private float sweep(float strength, float softening, float[] first, float[] second) {
    FloatVector misfit = FloatVector.zero(SPECIES);
    for (int i = 0; i < likelihood.rows(); i += SPECIES.length()) {
      FloatVector change = FloatVector.fromArray(SPECIES, second, i);
      FloatVector r =
          FloatVector.fromArray(SPECIES, centreResidual, i)
              .sub(FloatVector.fromArray(SPECIES, first, i))
              .sub(change);
      FloatVector slope = FloatVector.fromArray(SPECIES, scaleSlope, i);
      FloatVector scale = FloatVector.fromArray(SPECIES, centreScale, i).add(slope.mul(change));
      FloatVector s = FloatVector.fromArray(SPECIES, sigma, i);
      FloatVector product = s.mul(scale);
      FloatVector free = FloatVector.fromArray(SPECIES, measurement, i).add(product.mul(product));
      FloatVector least = FloatVector.fromArray(SPECIES, floor, i);
      FloatVector precision = r.broadcast(1f).div(free.blend(least, free.lt(least)));
      FloatVector z = r.mul(precision);
      FloatVector heavy = z.mul(r).mul(softening).add(1f);
      FloatVector pull = z.mul(strength).div(heavy);
      FloatVector own = pull.mul(r);
      FloatVector byProduct = product.blend(0f, free.lt(least)).mul(own.sub(1f)).mul(precision);
      pull.intoArray(first, i);
      pull.add(slope.mul(byProduct).mul(s)).intoArray(second, i);
      byProduct.mul(scale).intoArray(bySigma, i);
      heavy.intoArray(excess, i);
      misfit = misfit.add(own);
    }
    misfit.intoArray(misfits, 0);
    return (float) Vectors.sum(misfits, 0, misfits.length);
  }
}
