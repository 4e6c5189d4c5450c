package org.backwind.model;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * A distribution with its parameters. Each expression has the variable's size, or a single value.
 *
 * @param parameters in the order of {@link Family#parameters()}; a covariance is given as its sds
 *     and a correlation, and a lognormal's mean and sd as those of its log
 * @param lower the truncation from below; a uniform's bounds are its parameters instead
 * @param correlation of a normal's elements, or of a lognormal's logs
 */
public record Prior(
    Family family,
    List<Expression> parameters,
    @Nullable Expression lower,
    @Nullable Expression upper,
    @Nullable Correlation correlation) {

  public static Prior of(Family family, Expression... parameters) {
    return new Prior(family, List.of(parameters), null, null, null);
  }

  public boolean truncated() {
    return lower != null || upper != null;
  }

  /** What bounds the variable from below: its truncation, and a uniform's own limit. */
  public List<Expression> lowerBounds() {
    return bounds(lower, 0);
  }

  public List<Expression> upperBounds() {
    return bounds(upper, 1);
  }

  private List<Expression> bounds(@Nullable Expression truncation, int parameter) {
    List<Expression> bounds = new ArrayList<>();
    if (truncation != null) {
      bounds.add(truncation);
    }
    if (family == Family.UNIFORM) {
      bounds.add(parameters.get(parameter));
    }
    return bounds;
  }

  /** The variables that the parameters, the bounds and the correlation lengths use. */
  public Set<String> parents() {
    List<Expression> parts = new ArrayList<>(parameters);
    if (lower != null) {
      parts.add(lower);
    }
    if (upper != null) {
      parts.add(upper);
    }
    if (correlation != null) {
      parts.addAll(correlation.lengths());
    }
    Set<String> names = new LinkedHashSet<>();
    parts.forEach(part -> names.addAll(Expressions.variables(part)));
    return names;
  }

  Prior map(UnaryOperator<Expression> rewrite) {
    return new Prior(
        family,
        parameters.stream().map(rewrite).toList(),
        lower == null ? null : rewrite.apply(lower),
        upper == null ? null : rewrite.apply(upper),
        correlation == null ? null : correlation.map(rewrite));
  }
}
