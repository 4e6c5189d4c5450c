/** The statistical model: variables, priors, observations, errors and conditions. */
@NullMarked
package org.backwind.model;

import org.jspecify.annotations.NullMarked;
