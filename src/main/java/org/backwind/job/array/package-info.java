/** The arrays of a job: inline or in files, oriented, aligned by label and converted in units. */
@NullMarked
package org.backwind.job.array;

import org.jspecify.annotations.NullMarked;
