/** The exact posterior of a linear Gaussian model. */
@NullMarked
package org.backwind.inference.analytic;

import org.jspecify.annotations.NullMarked;
