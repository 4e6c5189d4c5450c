package org.backwind.node;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** A reason not to start that the operator can mend. It is shown without a stack trace. */
public final class CannotStartException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public CannotStartException(String reason) {
    super(reason);
  }

  static final class Analyzer extends AbstractFailureAnalyzer<CannotStartException> {
    @Override
    protected FailureAnalysis analyze(Throwable failure, CannotStartException cause) {
      return new FailureAnalysis(cause.getMessage(), null, cause);
    }
  }
}
