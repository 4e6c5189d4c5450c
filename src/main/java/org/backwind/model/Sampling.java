package org.backwind.model;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a posterior is sampled.
 *
 * @param metropolisSteps the sd of a random-walk proposal for each element of each continuous
 *     variable, or null for the Hamiltonian sampler
 */
public record Sampling(
    long seed, int targetEss, double maxSeconds, @Nullable Map<String, double[]> metropolisSteps) {}
