/** Turns the text of expressions, and the names that they use, into the model's expressions. */
@NullMarked
package org.backwind.job.formula;

import org.jspecify.annotations.NullMarked;
