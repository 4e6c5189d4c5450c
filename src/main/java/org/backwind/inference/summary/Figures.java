package org.backwind.inference.summary;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The figures for a whole job, which a result calls {@code diagnostics}.
 *
 * @param draws those stored for each chain
 * @param failures why the draws cannot be trusted
 */
public record Figures(
    @Nullable Double minEss,
    @Nullable Double maxRhat,
    @Nullable Long divergences,
    @Nullable Double dofs,
    @Nullable Double priorCost,
    @Nullable Double reducedChiSquare,
    @Nullable Double logEvidence,
    int observationsUsed,
    @Nullable Integer chains,
    @Nullable Integer draws,
    @Nullable Long gradients,
    List<String> failures) {}
