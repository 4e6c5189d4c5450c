package org.backwind.model;

/**
 * Correlation as a function of r = distance / length (Rasmussen and Williams 2006, section 4.2).
 */
public enum KernelShape {
  EXPONENTIAL,
  GAUSSIAN,
  MATERN32,
  MATERN52,
  SPHERICAL;

  private static final double ROOT_3 = Math.sqrt(3);
  private static final double ROOT_5 = Math.sqrt(5);

  public double correlation(double r) {
    return switch (this) {
      case EXPONENTIAL -> Math.exp(-r);
      case GAUSSIAN -> Math.exp(-0.5 * r * r);
      case MATERN32 -> (1 + ROOT_3 * r) * Math.exp(-ROOT_3 * r);
      case MATERN52 -> (1 + ROOT_5 * r + 5 * r * r / 3) * Math.exp(-ROOT_5 * r);
      case SPHERICAL -> r < 1 ? 1 - 1.5 * r + 0.5 * r * r * r : 0;
    };
  }
}
