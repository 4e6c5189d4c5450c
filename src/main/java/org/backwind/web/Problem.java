package org.backwind.web;

import java.util.List;
import org.backwind.job.Fault;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;

/** A refusal whose message is meant for the caller. */
public final class Problem extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final HttpStatusCode status;
  private final transient List<Fault> faults;

  public Problem(HttpStatusCode status, String detail) {
    this(status, detail, List.of(new Fault("", detail)));
  }

  public Problem(HttpStatusCode status, String detail, List<Fault> faults) {
    super(detail, null, false, false);
    this.status = status;
    this.faults = faults;
  }

  /** The same for an id that never existed and for another owner's. */
  public static Problem notFound(String kind, Object id) {
    return new Problem(HttpStatus.NOT_FOUND, "There is no " + kind + " " + id + ".");
  }

  public HttpStatusCode status() {
    return status;
  }

  public List<Fault> faults() {
    return faults;
  }

  public String detail() {
    return String.valueOf(getMessage());
  }
}
