/** The covariance of the observations' errors, in the forms that make it cheap to use. */
@NullMarked
package org.backwind.model.error;

import org.jspecify.annotations.NullMarked;
