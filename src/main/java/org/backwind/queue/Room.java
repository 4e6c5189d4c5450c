package org.backwind.queue;

/**
 * What a worker process can take just now.
 *
 * @param whole what it could give a task if it ran nothing else
 */
public record Room(boolean forLong, Memory free, Memory whole, boolean idle) {}
