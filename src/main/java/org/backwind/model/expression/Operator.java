package org.backwind.model.expression;

import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import org.backwind.linalg.Vectors;
import org.backwind.model.distribution.StandardNormal;

/** The element-by-element operations of the expression language. Comparisons give 0 or 1. */
public enum Operator implements ElementFunction {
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
  public Step step(Slots slots) {
    return new OperatorSweep(this, slots);
  }

  /** Sets y from arguments of its length. The commonest have loops, which the JIT vectorises. */
  void values(double[][] x, double[] y) {
    double[] a = x[0];
    double[] b = x[x.length > 1 ? 1 : 0];
    switch (this) {
      case ADD -> {
        for (int i = 0; i < y.length; i++) {
          y[i] = a[i] + b[i];
        }
      }
      case SUBTRACT -> {
        for (int i = 0; i < y.length; i++) {
          y[i] = a[i] - b[i];
        }
      }
      case MULTIPLY -> {
        for (int i = 0; i < y.length; i++) {
          y[i] = a[i] * b[i];
        }
      }
      case DIVIDE -> {
        for (int i = 0; i < y.length; i++) {
          y[i] = a[i] / b[i];
        }
      }
      case EXP -> {
        Vectors.copy(a, y);
        Vectors.exp(y, false);
      }
      case LOG -> {
        for (int i = 0; i < y.length; i++) {
          y[i] = Math.log(a[i]);
        }
      }
      case NEGATE -> Vectors.negate(a, y);
      case POWER -> Arrays.setAll(y, i -> Math.pow(a[i], b[i]));
      case SQRT -> Arrays.setAll(y, i -> Math.sqrt(a[i]));
      case ABS -> Arrays.setAll(y, i -> Math.abs(a[i]));
      case MIN -> Arrays.setAll(y, i -> Math.min(a[i], b[i]));
      case MAX -> Arrays.setAll(y, i -> Math.max(a[i], b[i]));
      case WHERE -> Arrays.setAll(y, i -> Double.isNaN(a[i]) ? a[i] : x[a[i] != 0 ? 1 : 2][i]);
      case NORMAL_LOG_CDF -> Arrays.setAll(y, i -> StandardNormal.logCdf(a[i]));
      case LESS -> compare(a, b, y, i -> a[i] < b[i]);
      case LESS_OR_EQUAL -> compare(a, b, y, i -> a[i] <= b[i]);
      case GREATER -> compare(a, b, y, i -> a[i] > b[i]);
      case GREATER_OR_EQUAL -> compare(a, b, y, i -> a[i] >= b[i]);
      case EQUAL -> compare(a, b, y, i -> a[i] == b[i]);
      case NOT_EQUAL -> compare(a, b, y, i -> a[i] != b[i]);
    }
  }

  /**
   * The derivatives of y by one argument, only to be read.
   *
   * @param d room for them, unless they are at hand
   */
  double[] partials(int argument, double[][] x, double[] y, double[] d) {
    double[] a = x[0];
    double[] b = x[x.length > 1 ? 1 : 0];
    boolean first = argument == 0;
    return switch (this) {
      case ADD -> filled(d, 1);
      case SUBTRACT -> filled(d, first ? 1 : -1);
      case MULTIPLY -> first ? b : a;
      case DIVIDE -> first ? over(1, b, d) : each(d, i -> -y[i] / b[i]);
      case EXP -> y;
      case LOG -> over(1, a, d);
      case NEGATE -> filled(d, -1);
      case POWER ->
          first
              ? each(d, i -> b[i] * Math.pow(a[i], b[i] - 1))
              : each(d, i -> a[i] > 0 ? y[i] * Math.log(a[i]) : 0);
      case SQRT -> over(0.5, y, d);
      case ABS -> each(d, i -> Math.signum(a[i]));
      case MIN -> each(d, i -> indicator(first ? a[i] <= b[i] : a[i] > b[i]));
      case MAX -> each(d, i -> indicator(first ? a[i] >= b[i] : a[i] < b[i]));
      case WHERE -> each(d, i -> indicator(argument == (a[i] != 0 ? 1 : 2)));
      case NORMAL_LOG_CDF -> each(d, i -> Math.exp(StandardNormal.logDensity(a[i]) - y[i]));
      case LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL, EQUAL, NOT_EQUAL -> filled(d, 0);
    };
  }

  private static double[] filled(double[] d, double value) {
    Arrays.fill(d, value);
    return d;
  }

  private static double[] over(double numerator, double[] denominators, double[] d) {
    for (int i = 0; i < d.length; i++) {
      d[i] = numerator / denominators[i];
    }
    return d;
  }

  private static double[] each(double[] d, IntToDoubleFunction value) {
    Arrays.setAll(d, value);
    return d;
  }

  /** An undefined side must not pass for "false". */
  private static void compare(double[] a, double[] b, double[] y, IntPredicate holds) {
    Arrays.setAll(
        y, i -> Double.isNaN(a[i]) || Double.isNaN(b[i]) ? Double.NaN : indicator(holds.test(i)));
  }

  private static double indicator(boolean holds) {
    return holds ? 1 : 0;
  }
}
