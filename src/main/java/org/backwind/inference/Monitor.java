package org.backwind.inference;

/**
 * Hears how a computation is going. To cancel one, interrupt its thread: it then throws {@link
 * java.util.concurrent.CancellationException}.
 */
@FunctionalInterface
public interface Monitor {
  Monitor NONE = (phase, fraction, ess) -> {};

  /**
   * May be called very often, and from any thread.
   *
   * @param fraction of the whole computation
   * @param ess the least effective sample size so far, or NaN
   */
  void progress(String phase, double fraction, double ess);
}
