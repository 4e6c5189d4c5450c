package org.backwind.model.expression;

import org.backwind.model.distribution.StandardNormal;

/** The element-by-element operations of the expression language. Comparisons give 0 or 1. */
public enum Operator implements ScalarFunction {
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  POWER,
  NEGATE,
  EXP,
  LOG,
  SQRT,
  ABS,
  MIN,
  MAX,
  LESS,
  LESS_OR_EQUAL,
  GREATER,
  GREATER_OR_EQUAL,
  EQUAL,
  NOT_EQUAL,
  WHERE,
  NORMAL_LOG_CDF;

  @Override
  public double apply(int element, double[] x, double[] d) {
    double a = x[0];
    double b = x[x.length > 1 ? 1 : 0];
    return switch (this) {
      case ADD -> binary(a + b, 1, 1, d);
      case SUBTRACT -> binary(a - b, 1, -1, d);
      case MULTIPLY -> binary(a * b, b, a, d);
      case DIVIDE -> binary(a / b, 1 / b, -a / b / b, d);
      case POWER -> {
        double value = Math.pow(a, b);
        yield binary(value, b * Math.pow(a, b - 1), a > 0 ? value * Math.log(a) : 0, d);
      }
      case NEGATE -> unary(-a, -1, d);
      case EXP -> {
        double value = Math.exp(a);
        yield unary(value, value, d);
      }
      case LOG -> unary(Math.log(a), 1 / a, d);
      case SQRT -> unary(Math.sqrt(a), 0.5 / Math.sqrt(a), d);
      case ABS -> unary(Math.abs(a), Math.signum(a), d);
      case MIN -> binary(Math.min(a, b), indicator(a <= b), indicator(a > b), d);
      case MAX -> binary(Math.max(a, b), indicator(a >= b), indicator(a < b), d);
      case LESS -> comparison(a < b, x, d);
      case LESS_OR_EQUAL -> comparison(a <= b, x, d);
      case GREATER -> comparison(a > b, x, d);
      case GREATER_OR_EQUAL -> comparison(a >= b, x, d);
      case EQUAL -> comparison(a == b, x, d);
      case NOT_EQUAL -> comparison(a != b, x, d);
      case WHERE -> {
        d[0] = 0;
        d[1] = indicator(a != 0);
        d[2] = indicator(a == 0);
        yield Double.isNaN(a) ? a : x[a != 0 ? 1 : 2];
      }
      case NORMAL_LOG_CDF -> {
        double value = StandardNormal.logCdf(a);
        yield unary(value, Math.exp(StandardNormal.logDensity(a) - value), d);
      }
    };
  }

  private static double unary(double value, double slope, double[] d) {
    d[0] = slope;
    return value;
  }

  private static double binary(double value, double byFirst, double bySecond, double[] d) {
    d[0] = byFirst;
    d[1] = bySecond;
    return value;
  }

  /** An undefined side must not pass for "false". */
  private static double comparison(boolean holds, double[] x, double[] d) {
    boolean undefined = Double.isNaN(x[0]) || Double.isNaN(x[1]);
    return binary(undefined ? Double.NaN : indicator(holds), 0, 0, d);
  }

  private static double indicator(boolean holds) {
    return holds ? 1 : 0;
  }
}
