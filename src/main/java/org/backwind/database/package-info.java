/** Postgres: the embedded server, large content, notifications and backups. */
@NullMarked
package org.backwind.database;

import org.jspecify.annotations.NullMarked;
