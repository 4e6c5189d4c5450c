/** Places a job's variables on a map, and sums them over countries. */
@NullMarked
package org.backwind.job.grid;

import org.jspecify.annotations.NullMarked;
