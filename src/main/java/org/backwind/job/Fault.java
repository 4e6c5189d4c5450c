package org.backwind.job;

/** One thing wrong with a job or a query, and where it is, as a JSON pointer. */
public record Fault(String pointer, String detail) {}
