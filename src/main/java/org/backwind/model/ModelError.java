package org.backwind.model;

import java.util.Set;
import java.util.function.UnaryOperator;
import org.backwind.model.expression.Expression;
import org.jspecify.annotations.Nullable;

/**
 * The error of the transport model. With it, row i has the error sd {@code max(floor, √(sd² +
 * (σ·P)^power))}.
 *
 * @param sd σ
 * @param of the names of the terms whose signal, sensitivity · source, sets P
 * @param floor one value for each row
 */
public record ModelError(
    PerRow sd,
    Scale scale,
    Set<String> of,
    double power,
    double[] floor,
    @Nullable Persistence persistence) {

  /** What P is. */
  public enum Scale {
    /** 1. */
    CONSTANT,
    /** The absolute signal. */
    MODELLED,
    /** The absolute value of the observation less all but the signal; the signal in predictions. */
    OBSERVED
  }

  /**
   * Model errors of rows in one series correlate as exp(−|Δt| / timescale).
   *
   * @param timescale a single value, in hours
   * @param series for each row, a number from 0 that the rows of one series share
   * @param hours each row's time
   */
  public record Persistence(Expression timescale, int[] series, double[] hours) {}

  /** A row's model error variance, raised so that the whole error reaches the floor. */
  public double variance(int row, double sigmaTimesP, double measurementSd) {
    double raw = power == 2 ? sigmaTimesP * sigmaTimesP : Math.pow(Math.abs(sigmaTimesP), power);
    double least = floor[row] * floor[row] - measurementSd * measurementSd;
    return raw < least ? least : raw;
  }

  ModelError map(UnaryOperator<Expression> rewrite) {
    Persistence rewritten =
        persistence == null
            ? null
            : new Persistence(
                rewrite.apply(persistence.timescale), persistence.series, persistence.hours);
    return new ModelError(sd.map(rewrite), scale, of, power, floor, rewritten);
  }
}
