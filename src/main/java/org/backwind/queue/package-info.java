/** The tasks that wait for a worker, and the order in which they are taken. */
@NullMarked
package org.backwind.queue;

import org.jspecify.annotations.NullMarked;
