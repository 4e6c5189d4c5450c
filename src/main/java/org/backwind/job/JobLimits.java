package org.backwind.job;

import java.util.function.LongConsumer;

/**
 * How much a job or a query may claim.
 *
 * @param maxElements the longest vector: a variable, the observations or an expression's result
 * @param maxValues the most numbers held in the heap while reading, over all arrays and
 *     expressions; sensitivities in files are streamed and do not count
 * @param onClaim hears how many more numbers are about to be held, and may wait or throw
 */
public record JobLimits(int maxElements, long maxValues, LongConsumer onClaim) {
  /** Vectors of 20 million elements, and numbers that fill up to half of the heap. */
  public static final JobLimits DEFAULT =
      new JobLimits(20_000_000, Runtime.getRuntime().maxMemory() / 2 / Double.BYTES);

  static final JobLimits NONE = new JobLimits(Integer.MAX_VALUE, Long.MAX_VALUE);

  public JobLimits(int maxElements, long maxValues) {
    this(maxElements, maxValues, count -> {});
  }
}
