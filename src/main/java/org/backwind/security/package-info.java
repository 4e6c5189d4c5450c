/** Who may call the service, and as which owner. */
@NullMarked
package org.backwind.security;

import org.jspecify.annotations.NullMarked;
