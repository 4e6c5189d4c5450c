package org.backwind.results;

import org.backwind.inference.Posterior;
import org.backwind.job.Job;

/** A finished job and its posterior, which any number of threads may read. */
public record Solution(Job job, Posterior posterior) {}
