/** Works out which elements of the variables each exact condition and inequality fixes. */
@NullMarked
package org.backwind.model.conditioning;

import org.jspecify.annotations.NullMarked;
