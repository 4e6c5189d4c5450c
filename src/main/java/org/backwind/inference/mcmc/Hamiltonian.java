package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.BitSet;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Vectors;

/**
 * One transition of Hamiltonian Monte Carlo for a group of chains, which share its length and step.
 *
 * <p>A trajectory that blows up is run again with a shorter step, so that chains can enter and
 * leave a region that is stiffer than the rest. This is delayed rejection (Modi, Barnett and
 * Carpenter 2023): it is reversible because the second proposal counts only if the long step blows
 * up on the way back too.
 */
final class Hamiltonian {
  /** The error in energy that marks a divergence, as in Stan. */
  private static final double DIVERGENCE = 1000;

  /** The error in energy from which a trajectory is run again. */
  private static final double RETRY = 20;

  private static final int REFINEMENT = 5;

  /**
   * How much of its momentum a chain carries into the next trajectory (Horowitz 1991). It keeps
   * slow elements moving one way, at no cost in gradients.
   */
  private static final double PERSISTENCE = 0.5;

  private final Chains chains;
  private final Metric.Lanes metric;
  private final Chart chart;
  private final double[][] drawn;
  private final double[][] momentum;
  private final double[][] work;

  /** The momentum that each chain ended with, or after a rejection the reverse of its first. */
  private final double[][] kept;

  /** Of the last trajectory: the gain in all energy but the density's, and in all energy. */
  private final double[] heating;

  private final double[] error;

  Hamiltonian(Chains chains, Metric metric, Chart chart) {
    this.chart = chart;
    this.metric = metric.lanes(chains.scratch);
    this.chains = chains;
    int n = chains.evaluator.density().dimension();
    drawn = new double[chains.count()][n];
    momentum = new double[chains.count()][n];
    work = new double[chains.count()][n];
    kept = new double[chains.count()][n];
    Arrays.stream(kept).forEach(chains.random::fillNormal);
    heating = new double[chains.count()];
    error = new double[chains.count()];
  }

  /**
   * @param retry false while the step size is still far from right
   * @param probe whether the tally's acceptance should count only the error that a shorter step
   *     would mend, and not that from jumps in the density. It triples the cost.
   */
  Tally transition(double step, int steps, boolean retry, boolean probe) {
    for (int chain = 0; chain < chains.count(); chain++) {
      chains.random.fillNormal(drawn[chain]);
      Vectors.scale(Math.sqrt(1 - PERSISTENCE * PERSISTENCE), drawn[chain]);
      Vectors.addScaled(PERSISTENCE, kept[chain], drawn[chain]);
      Vectors.negate(drawn[chain], kept[chain]);
    }
    double[] halved = new double[chains.count()];
    Arrays.fill(halved, Double.NaN);
    if (probe) {
      integrate(step / 2, 2 * steps, chains.current, drawn, chains.proposed);
      Vectors.copy(error, halved);
    }
    integrate(step, steps, chains.current, drawn, chains.proposed);
    Tally tally = new Tally();
    BitSet again = new BitSet();
    for (int chain = 0; chain < chains.count(); chain++) {
      tally.transitions++;
      if (walled(chain)) {
        tally.walled++;
      } else if (error[chain] < RETRY) {
        // Halving the step leaves a quarter of its error.
        double own = halved[chain] < RETRY ? (error[chain] - halved[chain]) * 4 / 3 : error[chain];
        tally.acceptance += Math.min(1, Math.exp(-own));
        if (chains.test(chain, -heating[chain])) {
          tally.accepted++;
          Vectors.copy(momentum[chain], kept[chain]);
        }
      } else {
        again.set(chain);
      }
    }
    tally.retried = again.cardinality();
    if (retry && !again.isEmpty()) {
      retry(step, steps, again, tally);
    }
    return tally;
  }

  private void retry(double step, int steps, BitSet again, Tally tally) {
    integrate(step / REFINEMENT, steps * REFINEMENT, chains.current, drawn, chains.proposed);
    tally.divergent =
        again.stream().filter(chain -> !walled(chain) && !(error[chain] < DIVERGENCE)).count();
    double[] fineHeating = heating.clone();
    for (int chain = 0; chain < chains.count(); chain++) {
      Vectors.negate(momentum[chain], drawn[chain]);
    }
    integrate(
        step,
        steps,
        chains.proposed,
        drawn,
        new Chains.State(chains.count(), chains.evaluator.density()));
    for (int chain = again.nextSetBit(0); chain >= 0; chain = again.nextSetBit(chain + 1)) {
      if (!walled(chain) && !(error[chain] < RETRY) && chains.test(chain, -fineHeating[chain])) {
        tally.accepted++;
        Vectors.negate(drawn[chain], kept[chain]);
      }
    }
  }

  /**
   * Leapfrog steps in the whitened space, with the density itself evaluated only at the end. A
   * drift of sin ε between kicks of tan ε/2 turns a standard normal through ε exactly, so errors
   * come only from what the metric misses.
   */
  private void integrate(
      double step, int steps, Chains.State from, double[][] start, Chains.State to) {
    for (int chain = 0; chain < chains.count(); chain++) {
      Vectors.copy(start[chain], momentum[chain]);
      Vectors.copy(from.position[chain], to.position[chain]);
    }
    chart.enter(from.position);
    double drift = Math.sin(step);
    double halfKick = Math.tan(step / 2);
    kick(from.gradient, halfKick);
    for (int left = steps - 1; left >= 0; left--) {
      Parallel.checkCancelled();
      metric.colour().accept(momentum, work);
      chart.drift(drift, work, to.position, left == 0);
      if (left == 0) {
        chains.evaluate(to);
      } else {
        chains.differentiate(to);
      }
      kick(to.gradient, left == 0 ? halfKick : 2 * halfKick);
    }
    for (int chain = 0; chain < chains.count(); chain++) {
      heating[chain] =
          (Vectors.dot(momentum[chain], momentum[chain]) - Vectors.dot(start[chain], start[chain]))
                  / 2
              - chart.expansion(chain);
      error[chain] = heating[chain] + from.logDensity[chain] - to.logDensity[chain];
    }
  }

  private void kick(double[][] gradient, double step) {
    metric.pull().accept(chart.pullBack(gradient), work);
    for (int chain = 0; chain < chains.count(); chain++) {
      Vectors.addScaled(step, work[chain], momentum[chain]);
    }
  }

  /** Whether a trajectory ended outside the support without having blown up. */
  private boolean walled(int chain) {
    return error[chain] == Double.POSITIVE_INFINITY
        && (heating[chain] < DIVERGENCE || chains.evaluator.density().space().singular());
  }
}
