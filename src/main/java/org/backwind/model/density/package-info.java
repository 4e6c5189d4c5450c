/** A model as a log density and gradient over unbounded coordinates. */
@NullMarked
package org.backwind.model.density;

import org.jspecify.annotations.NullMarked;
