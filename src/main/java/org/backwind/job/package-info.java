/** The job document, its checks, and its translation to a model. */
@NullMarked
package org.backwind.job;

import org.jspecify.annotations.NullMarked;
