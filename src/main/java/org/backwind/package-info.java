/** Backwind, a web service for atmospheric emissions inversion. */
@NullMarked
package org.backwind;

import org.jspecify.annotations.NullMarked;
