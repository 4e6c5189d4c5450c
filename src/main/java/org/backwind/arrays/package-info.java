/** Labelled arrays, as files hold them and results return them. */
@NullMarked
package org.backwind.arrays;

import org.jspecify.annotations.NullMarked;
