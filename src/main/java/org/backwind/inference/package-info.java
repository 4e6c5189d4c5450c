/** The engines, each of which turns a model into a posterior. */
@NullMarked
package org.backwind.inference;

import org.jspecify.annotations.NullMarked;
