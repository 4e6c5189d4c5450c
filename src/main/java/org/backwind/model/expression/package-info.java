/** Vector expressions over a model's variables, and their derivatives. */
@NullMarked
package org.backwind.model.expression;

import org.jspecify.annotations.NullMarked;
