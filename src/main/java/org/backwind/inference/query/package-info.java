/** Questions for finished jobs, answered from their stored posteriors with no new fit. */
@NullMarked
package org.backwind.inference.query;

import org.jspecify.annotations.NullMarked;
