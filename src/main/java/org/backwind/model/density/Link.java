package org.backwind.model.density;

/**
 * A monotone map from an unbounded coordinate u to one element: x = origin + width · h(v), with v =
 * shift + stretch · u.
 *
 * <p>Next to a bound h is softplus, not exp. It is logarithmic below a knee and linear above it, so
 * that the sums of fluxes which the data constrain stay straight.
 *
 * @param span for two bounds, the interval's length in knees; for a heavy tail, ν, or if it is
 *     capped the slope at 0
 */
record Link(Shape shape, double origin, double width, double span, double shift, double stretch) {
  /** The function h. */
  enum Shape {
    LINE,
    /** √ν sinh(y) with y² = v²/ν + v⁴/(4ν²), which makes a Student t about standard normal. */
    SINH,
    /** asinh(span · sinh v): exponential beyond 1, until it turns linear with a slope of 1. */
    CAPPED_SINH,
    /** log(1 + eᵛ). */
    SOFTPLUS,
    /** The log of that. */
    LOG_SOFTPLUS,
    /** (softplus(v) − softplus(v − span)) / span, which tends to the logistic as span → 0. */
    BOX
  }

  static final Link IDENTITY = new Link(Shape.LINE, 0, 1, 0, 0, 1);

  /** Keeps a knee that is meant to be out of reach finite. */
  private static final double FARTHEST_KNEE = 1e40;

  /** From here on softplus(v) rounds to v. */
  private static final double STRAIGHT = 40;

  /** From here on asinh(span · sinh v) rises as v does, if the span is above the second. */
  private static final double STRAIGHT_SINH = 100;

  private static final double LEAST_CAP = 1e-20;

  /** A heavy tail's link turns linear at so many knees, and grows at this rate over √ν before. */
  private static final double TAIL_KNEES = 4;

  private static final double TAIL_RATE = 1.3;

  /** A share of a prior's mass that the draws will not reach. */
  private static final double UNREACHED = 1e-6;

  private static final double LEAST_SPAN = 0.01;

  /** The link that takes u = 0 to the middle value and u = ±1 to about the low and the high one. */
  static Link through(
      double[] lowMiddleHigh, double lower, double upper, double knee, double degreesOfFreedom) {
    double middle = lowMiddleHigh[1];
    double halfRange = (lowMiddleHigh[2] - lowMiddleHigh[0]) / 2;
    double scale = halfRange > 0 ? halfRange : 1;
    if (Double.isInfinite(lower) && Double.isInfinite(upper)) {
      Link unit = unbounded(scale / knee, degreesOfFreedom);
      double width = scale / unit.value(1, new double[2]);
      return new Link(unit.shape, middle, width, unit.span, 0, unit.stretch);
    }
    double k = Math.min(knee, FARTHEST_KNEE * scale);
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

  /**
   * A heavy tail gets a link that stretches it, but only as far as the data leave it heavy.
   *
   * @param seen the prior's scale over the knee
   */
  private static Link unbounded(double seen, double degreesOfFreedom) {
    double span = seen / TAIL_KNEES;
    if (span >= 1 || degreesOfFreedom == Double.POSITIVE_INFINITY) {
      return IDENTITY;
    }
    // The prior's mass beyond the knee is about seen^ν.
    return span > LEAST_CAP && Math.pow(seen, degreesOfFreedom) > UNREACHED
        ? new Link(Shape.CAPPED_SINH, 0, 1, span, 0, TAIL_RATE / Math.sqrt(degreesOfFreedom))
        : new Link(Shape.SINH, 0, 1, degreesOfFreedom, 0, 1);
  }

  /** For a link above a lone lower bound: that to log(x − bound). */
  Link logged() {
    return new Link(Shape.LOG_SOFTPLUS, Math.log(width), 1, span, shift, stretch);
  }

  /** Returns x, and writes dx/du and then the derivative of log|dx/du| by u. */
  double value(double u, double[] derivatives) {
    double v = shift + stretch * u;
    double h = v;
    double rise = 1;
    double bend = 0;
    if (shape == Shape.SOFTPLUS || shape == Shape.LOG_SOFTPLUS) {
      if (v < STRAIGHT) {
        double e = Math.exp(v);
        h = log1p(e);
        bend = 1 / (1 + e);
        rise = e * bend;
      }
      if (shape == Shape.LOG_SOFTPLUS) {
        rise /= h;
        bend -= rise;
        h = Math.log(h);
      }
    } else if (shape == Shape.BOX) {
      double near = Math.min(v, span - v);
      double outer = Math.exp(-Math.abs(near));
      double inner = Math.exp(near - span);
      double share = (Math.max(near, 0) + log1p(outer) - log1p(inner)) / span;
      double entered = (near < 0 ? outer : 1) / (1 + outer);
      double left = inner / (1 + inner);
      h = near == v ? share : 1 - share;
      rise = (entered - left) / span;
      bend = near == v ? 1 - entered - left : entered + left - 1;
    } else if (shape == Shape.CAPPED_SINH) {
      double near = Math.max(-STRAIGHT_SINH, Math.min(STRAIGHT_SINH, v));
      double sinh = span * Math.sinh(near);
      double cosh = Math.hypot(span, sinh);
      h = asinh(sinh) + (v - near);
      rise = cosh / Math.hypot(1, sinh);
      bend = sinh / cosh * (1 - span * span) / (1 + sinh * sinh);
    } else if (shape == Shape.SINH) {
      double root = Math.sqrt(1 + v * v / (4 * span));
      double sinh = Math.sinh(v * root / Math.sqrt(span));
      double cosh = Math.sqrt(1 + sinh * sinh);
      double inner = 2 * root - 1 / root;
      h = Math.sqrt(span) * sinh;
      rise = cosh * inner;
      bend =
          sinh / cosh * inner / Math.sqrt(span)
              + (2 + 1 / (root * root)) * v / (4 * span * root) / inner;
    }
    derivatives[0] = width * rise * stretch;
    derivatives[1] = bend * stretch;
    return origin + width * h;
  }

  /** Not finite for a value on or outside the bounds. */
  double inverse(double x) {
    double h = (x - origin) / width;
    double v =
        switch (shape) {
          case LINE -> h;
          case SINH -> {
            double y = asinh(Math.abs(h) / Math.sqrt(span));
            yield Math.copySign(y * Math.sqrt(2 * span / (1 + Math.hypot(y, 1))), h);
          }
          case CAPPED_SINH -> {
            double near = Math.max(-STRAIGHT_SINH, Math.min(STRAIGHT_SINH, h));
            yield asinh(Math.sinh(near) / span) + (h - near);
          }
          case SOFTPLUS -> logExpm1(h);
          case LOG_SOFTPLUS -> logExpm1(Math.exp(h));
          case BOX -> logExpm1(h * span) - logExpm1((1 - h) * span) + (1 - h) * span;
        };
    return (v - shift) / stretch;
  }

  private static double asinh(double x) {
    double t = Math.abs(x);
    return Math.copySign(Math.log1p(t + t * (t / (1 + Math.hypot(t, 1)))), x);
  }

  private static double logExpm1(double y) {
    return y + Math.log(-Math.expm1(-y));
  }

  /** Goldberg (1991), theorem 4. Math.log is an intrinsic, and several times faster than log1p. */
  private static double log1p(double e) {
    double sum = 1 + e;
    return sum == 1 ? e : Math.log(sum) * e / (sum - 1);
  }
}
