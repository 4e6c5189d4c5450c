package org.backwind.inference.mcmc;

import java.util.List;

/**
 * How a run of the sampler went.
 *
 * @param transitions of all chains, in the stretch that the draws come from
 * @param divergences among those transitions
 * @param gradients the points evaluated by the chains, warm-up included
 * @param failures why the draws cannot be trusted; none if the run converged
 */
public record SamplerReport(
    long transitions, long divergences, long gradients, List<String> failures) {}
