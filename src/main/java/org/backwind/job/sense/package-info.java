/** Catches the classic mistakes: arrays in the wrong units, and codes for missing values. */
@NullMarked
package org.backwind.job.sense;

import org.jspecify.annotations.NullMarked;
