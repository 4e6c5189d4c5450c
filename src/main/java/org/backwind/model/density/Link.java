package org.backwind.model.density;

/**
 * A monotone map from an unbounded coordinate u to one element: x = origin + width · h(v), with v =
 * shift + stretch · u.
 *
 * <p>Next to a bound h is softplus, not exp. It is logarithmic below a knee and linear above it, so
 * that the sums of fluxes which the data constrain stay straight.
 *
 * @param span for two bounds, the interval's length in knees
 */
record Link(Shape shape, double origin, double width, double span, double shift, double stretch) {
  /** The function h. */
  enum Shape {
    LINE,
    /** 2 sinh(v/2), which makes a polynomial tail exponential. */
    SINH,
    /** log(1 + eᵛ). */
    SOFTPLUS,
    /** (softplus(v) − softplus(v − span)) / span, which tends to the logistic as span → 0. */
    BOX
  }

  static final Link IDENTITY = new Link(Shape.LINE, 0, 1, 0, 0, 1);

  /** Keeps a knee that is meant to be out of reach finite. */
  private static final double FARTHEST_KNEE = 1e40;

  private static final double LEAST_SPAN = 0.01;

  /** The link that takes u = 0 to the middle value and u = ±1 to about the low and the high one. */
  static Link through(
      double[] lowMiddleHigh, double lower, double upper, double knee, boolean heavyTails) {
    double middle = lowMiddleHigh[1];
    double halfRange = (lowMiddleHigh[2] - lowMiddleHigh[0]) / 2;
    if (Double.isInfinite(lower) && Double.isInfinite(upper)) {
      return new Link(
          heavyTails ? Shape.SINH : Shape.LINE, middle, halfRange > 0 ? halfRange : 1, 0, 0, 1);
    }
    double k = Math.min(knee, FARTHEST_KNEE * (halfRange > 0 ? halfRange : 1));
    Link bare;
    if (Double.isFinite(upper - lower)) {
      bare =
          new Link(
              Shape.BOX, lower, upper - lower, Math.max(LEAST_SPAN, (upper - lower) / k), 0, 1);
    } else {
      boolean below = Double.isFinite(lower);
      bare = new Link(Shape.SOFTPLUS, below ? lower : upper, below ? k : -k, 0, 0, 1);
    }
    double shift = bare.inverse(middle);
    double stretch = Math.abs(bare.inverse(lowMiddleHigh[2]) - bare.inverse(lowMiddleHigh[0])) / 2;
    return new Link(
        bare.shape,
        bare.origin,
        bare.width,
        bare.span,
        Double.isFinite(shift) ? shift : -Math.log(FARTHEST_KNEE),
        stretch > 0 && Double.isFinite(stretch) ? stretch : 1);
  }

  /** Returns x and writes dx/du to {@code slope[0]}. */
  double value(double u, double[] slope) {
    double v = shift + stretch * u;
    double h;
    double rise;
    switch (shape) {
      case LINE -> {
        h = v;
        rise = 1;
      }
      case SINH -> {
        h = 2 * Math.sinh(v / 2);
        rise = Math.sqrt(1 + h * h / 4);
      }
      case SOFTPLUS -> {
        double e = Math.exp(-Math.abs(v));
        h = Math.max(v, 0) + log1p(e);
        rise = (v < 0 ? e : 1) / (1 + e);
      }
      default -> {
        double near = Math.min(v, span - v);
        double share = (softplus(near) - softplus(near - span)) / span;
        h = near == v ? share : 1 - share;
        rise = (logistic(near) - logistic(near - span)) / span;
      }
    }
    slope[0] = width * rise * stretch;
    return origin + width * h;
  }

  /** The derivative of log|dx/du| by u. */
  double bend(double u) {
    double v = shift + stretch * u;
    return stretch
        * switch (shape) {
          case LINE -> 0;
          case SINH -> Math.tanh(v / 2) / 2;
          case SOFTPLUS -> logistic(-v);
          case BOX -> logistic(-v) - logistic(v - span);
        };
  }

  /** Not finite for a value on or outside the bounds. */
  double inverse(double x) {
    double h = (x - origin) / width;
    double v =
        switch (shape) {
          case LINE -> h;
          case SINH -> 2 * Math.copySign(Math.log(Math.abs(h) / 2 + Math.hypot(h / 2, 1)), h);
          case SOFTPLUS -> logExpm1(h);
          case BOX -> logExpm1(h * span) - logExpm1((1 - h) * span) + (1 - h) * span;
        };
    return (v - shift) / stretch;
  }

  private static double logExpm1(double y) {
    return y + Math.log(-Math.expm1(-y));
  }

  private static double softplus(double v) {
    return Math.max(v, 0) + log1p(Math.exp(-Math.abs(v)));
  }

  private static double logistic(double v) {
    return 1 / (1 + Math.exp(-v));
  }

  /** Goldberg (1991), theorem 4. Math.log is an intrinsic, and several times faster than log1p. */
  private static double log1p(double e) {
    double sum = 1 + e;
    return sum == 1 ? e : Math.log(sum) * e / (sum - 1);
  }
}
