/** Statistics of draws: convergence, marginals and importance sampling. */
@NullMarked
package org.backwind.inference.diagnostics;

import org.jspecify.annotations.NullMarked;
