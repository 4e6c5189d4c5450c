/** The model run forwards: from priors to variables, and from variables to observations. */
@NullMarked
package org.backwind.model.simulation;

import org.jspecify.annotations.NullMarked;
