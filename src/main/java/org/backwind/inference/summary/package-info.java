/** What a result says about a posterior: its statistics, its fit, its arrays and its findings. */
@NullMarked
package org.backwind.inference.summary;

import org.jspecify.annotations.NullMarked;
