/** What all routes share: problems, JSON bodies, pages, downloads and the OpenAPI document. */
@NullMarked
package org.backwind.web;

import org.jspecify.annotations.NullMarked;
