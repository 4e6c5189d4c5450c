/** Uploaded files: routes and storage. */
@NullMarked
package org.backwind.files;

import org.jspecify.annotations.NullMarked;
