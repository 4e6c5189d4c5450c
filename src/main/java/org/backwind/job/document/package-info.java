/** Walks a JSON document and collects every fault in it. */
@NullMarked
package org.backwind.job.document;

import org.jspecify.annotations.NullMarked;
