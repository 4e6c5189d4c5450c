/** One running process: its settings, its folders, its memory and its caches. */
@NullMarked
package org.backwind.node;

import org.jspecify.annotations.NullMarked;
