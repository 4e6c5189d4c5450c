/** A result as netCDF, as the PARIS files, as a table and as maps. */
@NullMarked
package org.backwind.results.export;

import org.jspecify.annotations.NullMarked;
