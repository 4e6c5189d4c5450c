package org.backwind.inference.mcmc;

import org.backwind.linalg.Vectors;

/**
 * The coordinates in which the trajectories of some chains drift. Positions and gradients, going in
 * or out, are in the density's own. It belongs to one thread.
 */
interface Chart {
  /** The density's own coordinates. */
  Chart PLAIN =
      new Chart() {
        @Override
        public void enter(double[][] positions) {}

        @Override
        public void drift(double time, double[][] velocities, double[][] positions, boolean last) {
          for (int lane = 0; lane < positions.length; lane++) {
            Vectors.addScaled(time, velocities[lane], positions[lane]);
          }
        }

        @Override
        public double[][] pullBack(double[][] gradients) {
          return gradients;
        }

        @Override
        public double expansion(int lane) {
          return 0;
        }
      };

  /** Starts trajectories. */
  void enter(double[][] positions);

  /**
   * Moves the positions on.
   *
   * @param last whether the trajectories end here. Until then the positions serve only the force,
   *     and may be rounded.
   */
  void drift(double time, double[][] velocities, double[][] positions, boolean last);

  /** Gradients at the present positions, as those of the density in this chart. They are lent. */
  double[][] pullBack(double[][] gradients);

  /** By how much the log of the Jacobian from this chart has grown since the start. */
  double expansion(int lane);
}
