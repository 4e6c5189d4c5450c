package org.backwind.web;

import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import org.backwind.job.Fault;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.webmvc.error.ErrorController;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Controller;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.util.DisconnectedClientHelper;

/** Answers every failure with an RFC 9457 problem. */
@Hidden
@Controller
@ControllerAdvice
public class ProblemResponses implements ErrorController {
  private static final Logger LOG = LoggerFactory.getLogger(ProblemResponses.class);
  private static final Set<Integer> WORTH_RETRYING = Set.of(429, 503, 507);

  @Schema(name = "Problem", description = "An RFC 9457 problem, with every fault found.")
  record Body(int status, String title, String detail, List<Fault> errors) {}

  public static void send(Problem problem, HttpServletResponse response) throws IOException {
    int status = problem.status().value();
    response.setStatus(status);
    response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
    if (WORTH_RETRYING.contains(status)) {
      response.setHeader(HttpHeaders.RETRY_AFTER, "2");
    }
    byte[] json = json(problem).getBytes(StandardCharsets.UTF_8);
    response.setContentLength(json.length);
    response.getOutputStream().write(json);
  }

  @ExceptionHandler
  void failed(Exception failure, HttpServletResponse response) throws Exception {
    if (response.isCommitted()) {
      if (response.getStatus() != HttpStatus.OK.value()
          || DisconnectedClientHelper.isClientDisconnectedException(failure)) {
        return;
      }
      // The container then breaks the connection, so that half a download cannot pass for whole.
      throw failure;
    }
    response.resetBuffer();
    response.setHeader(HttpHeaders.CONTENT_DISPOSITION, null);
    if (failure instanceof ErrorResponse refusal) {
      refusal.getHeaders().toSingleValueMap().forEach(response::setHeader);
    }
    send(Problems.of(failure).orElseGet(() -> bug(failure)), response);
  }

  /** Where the container sends what it, or a filter, refused before any route saw it. */
  @RequestMapping("/error")
  void refused(HttpServletRequest request, HttpServletResponse response) throws IOException {
    if (!response.isCommitted()) {
      HttpStatusCode status =
          request.getAttribute(RequestDispatcher.ERROR_STATUS_CODE) instanceof Integer code
              ? HttpStatusCode.valueOf(code)
              : HttpStatus.NOT_FOUND;
      send(refusal(status), response);
    }
  }

  static String json(Problem problem) {
    HttpStatusCode status = problem.status();
    return Json.MAPPER.writeValueAsString(
        new Body(status.value(), title(status), problem.detail(), problem.faults()));
  }

  static Problem refusal(HttpStatusCode status) {
    return new Problem(status, "The request was refused: " + title(status) + ".");
  }

  private static Problem bug(Exception failure) {
    LOG.error("A request failed", failure);
    return new Problem(HttpStatus.INTERNAL_SERVER_ERROR, Problems.BUG);
  }

  private static String title(HttpStatusCode status) {
    return status instanceof HttpStatus known ? known.getReasonPhrase() : "Error";
  }
}
