/** Reading and writing npy, npz, CSV and netCDF. */
@NullMarked
package org.backwind.formats;

import org.jspecify.annotations.NullMarked;
