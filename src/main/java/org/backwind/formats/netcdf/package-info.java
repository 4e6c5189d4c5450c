/**
 * Writes netCDF-4 as a stream, in the few structures of the HDF5 File Format Specification (version
 * 3) that it needs. The HDF5 library on Maven Central has no Arm builds, and jHDF cannot write the
 * dimension scales that tie a variable to its dimensions.
 */
@NullMarked
package org.backwind.formats.netcdf;

import org.jspecify.annotations.NullMarked;
