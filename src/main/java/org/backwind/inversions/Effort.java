package org.backwind.inversions;

import org.backwind.inference.Engines;
import org.backwind.job.Job;
import org.backwind.model.Model;
import org.backwind.model.Observations;
import org.backwind.model.Variable;
import org.backwind.queue.Memory;

/** What a job will take to solve. */
final class Effort {
  /** Gradients for one effective draw, times operations for one element of the sensitivity. */
  private static final double OPERATIONS_PER_ELEMENT_AND_DRAW = 25;

  /** What a prior's density costs an unknown, in rows of the sensitivity. */
  private static final double ROWS_PER_PRIOR = 1000;

  private Effort() {}

  static Memory memory(Job job) {
    return new Memory(
        Engines.memoryBytes(job.model(), job.engine(), job.sampling()),
        Engines.heapBytes(job.model(), job.engine(), job.sampling()));
  }

  /** What needs the memory, for a refusal. A sampler's draws grow with its target. */
  static String subject(Job job) {
    return Engines.exact(job.model(), job.engine(), job.sampling())
        ? "This job"
        : "This job (with draws for a sampling.targetEss of " + job.sampling().targetEss() + ")";
  }

  /** For the sampler a mere guess, since nothing tells beforehand how well the chains will mix. */
  static double operations(Job job) {
    Model model = job.model();
    Observations observations = model.observations();
    double rows = observations == null ? 0 : observations.rows();
    double unknowns = model.variables().stream().mapToDouble(Variable::size).sum();
    boolean exact = Engines.exact(model, job.engine(), job.sampling());
    return exact
        ? rows * unknowns * Math.min(rows, unknowns)
        : (rows + ROWS_PER_PRIOR)
            * unknowns
            * job.sampling().targetEss()
            * OPERATIONS_PER_ELEMENT_AND_DRAW;
  }
}
