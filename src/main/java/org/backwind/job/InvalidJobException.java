package org.backwind.job;

import java.util.List;
import java.util.stream.Collectors;

/** A job or a query that cannot be run, with every fault found in it. */
public final class InvalidJobException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient List<Fault> faults;
  private final boolean pastLimit;

  public InvalidJobException(List<Fault> faults, boolean pastLimit) {
    super(faults.stream().map(Fault::detail).collect(Collectors.joining("; ")));
    this.faults = List.copyOf(faults);
    this.pastLimit = pastLimit;
  }

  public List<Fault> faults() {
    return faults;
  }

  /** Whether one of the faults is a size past a limit. */
  public boolean pastLimit() {
    return pastLimit;
  }
}
