/** Integrates out a state that is Gaussian given a few hyperparameters. */
@NullMarked
package org.backwind.inference.collapsed;

import org.jspecify.annotations.NullMarked;
