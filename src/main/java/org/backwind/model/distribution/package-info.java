/** The catalogue of distributions. */
@NullMarked
package org.backwind.model.distribution;

import org.jspecify.annotations.NullMarked;
