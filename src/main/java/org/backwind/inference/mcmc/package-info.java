/** The sampler: preconditioned Hamiltonian Monte Carlo on many chains at once. */
@NullMarked
package org.backwind.inference.mcmc;

import org.jspecify.annotations.NullMarked;
