/** A job's life: routes, states and storage. */
@NullMarked
package org.backwind.inversions;

import org.jspecify.annotations.NullMarked;
