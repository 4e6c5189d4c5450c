package org.backwind.model;

import java.util.List;
import org.backwind.model.expression.Expression;
import org.jspecify.annotations.Nullable;

/** A total or a quantity: a named function of the variables, with one label for each element. */
public record Derived(
    String name, Expression expression, List<String> labels, @Nullable String units) {}
