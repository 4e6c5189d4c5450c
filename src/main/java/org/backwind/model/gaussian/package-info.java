/** The linear and Gaussian structure of a model: correlations and affine expressions. */
@NullMarked
package org.backwind.model.gaussian;

import org.jspecify.annotations.NullMarked;
