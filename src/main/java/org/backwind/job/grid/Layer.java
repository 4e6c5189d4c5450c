package org.backwind.job.grid;

import org.backwind.model.expression.Expression;
import org.jspecify.annotations.Nullable;

/**
 * One field in one of its periods: the flux in a cell is {@code priorFlux[cell] *
 * source[basis[cell]]}.
 *
 * @param priorFlux in mol m⁻² s⁻¹
 */
public record Layer(
    Expression source, @Nullable String sector, Period period, double[] priorFlux, int[] basis) {}
