package org.backwind.web;

import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.CONFLICT;
import static org.springframework.http.HttpStatus.CONTENT_TOO_LARGE;
import static org.springframework.http.HttpStatus.INSUFFICIENT_STORAGE;
import static org.springframework.http.HttpStatus.SERVICE_UNAVAILABLE;
import static org.springframework.http.HttpStatus.UNPROCESSABLE_CONTENT;

import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.tomcat.util.http.InvalidParameterException;
import org.backwind.database.Blobs;
import org.backwind.database.Trouble;
import org.backwind.formats.FormatException;
import org.backwind.formats.FormatLimitException;
import org.backwind.job.ArraySource;
import org.backwind.job.Fault;
import org.backwind.job.InvalidJobException;
import org.backwind.model.ModelException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.web.ErrorResponse;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;
import org.springframework.web.servlet.resource.NoResourceFoundException;

/** Puts failures into words for the caller. Only messages written for users pass through. */
public final class Problems {
  /** All that a caller hears of an unforeseen failure. */
  public static final String BUG = "Backwind has a bug here. The server's log has the details.";

  private Problems() {}

  /** Empty for a failure that nobody foresaw, which is a bug. */
  public static Optional<Problem> of(Throwable failure) {
    Optional<Problem> trouble = Trouble.behind(failure).map(Problems::of);
    if (trouble.isPresent()) {
      return trouble;
    }
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      Problem problem = foreseen(cause);
      if (problem != null) {
        return Optional.of(problem);
      }
    }
    return Optional.empty();
  }

  private static Problem of(Trouble trouble) {
    return switch (trouble) {
      case DISK_FULL -> new Problem(INSUFFICIENT_STORAGE, "The server's disk is full.");
      case DATABASE_AWAY ->
          new Problem(SERVICE_UNAVAILABLE, "The database is not answering. Try again shortly.");
      case DELETED_MEANWHILE -> deletedMeanwhile();
    };
  }

  public static Problem deletedMeanwhile() {
    return new Problem(CONFLICT, "A file or job that this request uses was deleted meanwhile.");
  }

  private static @Nullable Problem foreseen(Throwable failure) {
    String message = Objects.toString(failure.getMessage(), "");
    if (failure instanceof Problem problem) {
      return problem;
    }
    if (failure instanceof InvalidJobException invalid) {
      var status = invalid.pastLimit() ? CONTENT_TOO_LARGE : UNPROCESSABLE_CONTENT;
      return new Problem(status, message, invalid.faults());
    }
    if (failure instanceof ModelException model) {
      return new Problem(
          UNPROCESSABLE_CONTENT, message, List.of(new Fault(model.pointer(), message)));
    }
    if (failure instanceof FormatLimitException) {
      return new Problem(CONTENT_TOO_LARGE, message);
    }
    if (failure instanceof FormatException || failure instanceof ArraySource.Unavailable) {
      return new Problem(UNPROCESSABLE_CONTENT, message);
    }
    if (failure instanceof Blobs.GoneException) {
      return deletedMeanwhile();
    }
    if (failure instanceof OutOfMemoryError) {
      return new Problem(CONTENT_TOO_LARGE, "This needs more memory than the server has free.");
    }
    if (failure instanceof SQLException sql && "22021".equals(sql.getSQLState())) {
      return new Problem(UNPROCESSABLE_CONTENT, "A name may not contain the NUL character.");
    }
    if (failure instanceof MethodArgumentTypeMismatchException mismatch) {
      return mismatch.getName().equals("id")
          ? Problem.notFound("job or file", String.valueOf(mismatch.getValue()))
          : new Problem(
              BAD_REQUEST,
              "'%s' is no valid %s.".formatted(mismatch.getValue(), mismatch.getName()));
    }
    if (failure instanceof InvalidMediaTypeException
        || failure instanceof InvalidParameterException) {
      return new Problem(BAD_REQUEST, "The request's parameters or media type are malformed.");
    }
    if (failure instanceof NoResourceFoundException missing) {
      return Problem.notFound("route", "/" + missing.getResourcePath());
    }
    if (failure instanceof ErrorResponse response) {
      return new Problem(
          response.getStatusCode(), Objects.toString(response.getBody().getDetail(), "Refused."));
    }
    return null;
  }
}
