/** The queue's tasks: admit, solve, store. */
@NullMarked
package org.backwind.worker;

import org.jspecify.annotations.NullMarked;
