/** Summaries, arrays, queries and exports: routes and storage. */
@NullMarked
package org.backwind.results;

import org.jspecify.annotations.NullMarked;
