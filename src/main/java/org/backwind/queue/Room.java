package org.backwind.queue;

/**
 * What a worker process can take just now.
 *
 * @param totalMemory what it could give a task if it ran nothing else
 */
public record Room(
    boolean forLong, boolean forQuick, long freeMemory, long totalMemory, boolean idle) {}
