/** Matrices, the shared thread pool, and the only calls to ND4J and OpenBLAS. */
@NullMarked
package org.backwind.linalg;

import org.jspecify.annotations.NullMarked;
