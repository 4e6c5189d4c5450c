package org.backwind.inversions;

import static org.springframework.http.MediaType.APPLICATION_JSON;
import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;
import static org.springframework.http.MediaType.MULTIPART_FORM_DATA_VALUE;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.security.Principal;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.backwind.files.Uploads;
import org.backwind.node.Resources;
import org.backwind.web.Download;
import org.backwind.web.JsonBodies;
import org.backwind.web.Page;
import org.backwind.web.Problem;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;

@Tag(name = "Inversions", description = "Submit jobs, and follow them.")
@RestController
@RequestMapping("/v1/inversions")
record InversionRoutes(
    Submissions submissions,
    InversionTable inversions,
    Artifacts artifacts,
    Removals removals,
    Bundles bundles,
    Waiting waiting,
    Uploads uploads,
    JsonBodies json) {
  private static final String ZIP = "application/zip";

  @Operation(summary = "Submit a job, as JSON or with its files")
  @PostMapping(
      consumes = {APPLICATION_JSON_VALUE, MULTIPART_FORM_DATA_VALUE},
      produces = APPLICATION_JSON_VALUE)
  @ResponseStatus(HttpStatus.ACCEPTED)
  @ApiResponse(
      responseCode = "202",
      content = @Content(schema = @Schema(implementation = Inversion.class)))
  Object submitInversion(
      Principal owner,
      HttpServletRequest request,
      @Parameter(description = "Repeating a key answers with the job that it made before.")
          @RequestHeader(name = "Idempotency-Key", required = false)
          @Nullable String key,
      @RequestHeader(name = "Prefer", required = false) @Nullable String prefer)
      throws IOException, InterruptedException {
    Inversion accepted = submit(owner.getName(), request, key);
    return waiting.plainOrDeferred(
        accepted.id(),
        prefer,
        () ->
            ResponseEntity.accepted()
                .location(URI.create(accepted.path()))
                .contentType(APPLICATION_JSON)
                .body(latest(accepted)),
        answer -> answer.getBody() != null && answer.getBody().status().hasEnded());
  }

  private Inversion submit(String owner, HttpServletRequest request, @Nullable String key)
      throws IOException {
    try (Resources scope = new Resources()) {
      if (!StringUtils.startsWithIgnoreCase(request.getContentType(), MULTIPART_FORM_DATA_VALUE)) {
        return submissions.submit(owner, json.read(request, scope), List.of(), key, scope);
      }
      Uploads.Parts parts = uploads.receive(owner, request, scope);
      InputStream job = parts.job();
      if (job == null) {
        throw new Problem(HttpStatus.BAD_REQUEST, "The request has no part named job.");
      }
      return submissions.submit(owner, json.read(job, scope), parts.files(), key, scope);
    }
  }

  /** A job that is committed must be reported as accepted, even if the database has gone since. */
  private Inversion latest(Inversion accepted) {
    try {
      return inversions.get(accepted.owner(), accepted.id());
    } catch (DataAccessException e) {
      return accepted;
    }
  }

  @Operation(summary = "List your jobs, newest first")
  @GetMapping(produces = APPLICATION_JSON_VALUE)
  Page<Inversion> listInversions(
      Principal owner,
      @Parameter(schema = @Schema(implementation = Status.class)) @RequestParam(required = false)
          @Nullable String status,
      @Parameter(description = "Part of the name, in any case.") @RequestParam(required = false)
          @Nullable String name,
      @RequestParam(required = false) @Nullable String cursor,
      @RequestParam(defaultValue = "50") int limit) {
    Status wanted =
        status == null ? null : Status.named(status).orElseThrow(() -> noStatus(status));
    return Page.of(
        cursor,
        limit,
        (before, count) -> inversions.list(owner.getName(), wanted, name, before, count),
        Inversion::serial);
  }

  private static Problem noStatus(String name) {
    return new Problem(
        HttpStatus.BAD_REQUEST,
        "status is '%s'; use one of %s.".formatted(name, Arrays.toString(Status.values())));
  }

  @Operation(summary = "Get a job's status")
  @GetMapping(path = "/{id}", produces = APPLICATION_JSON_VALUE)
  DeferredResult<Inversion> getInversion(
      Principal owner,
      @PathVariable UUID id,
      @RequestHeader(name = "Prefer", required = false) @Nullable String prefer) {
    String name = owner.getName();
    return waiting.until(
        id, prefer, () -> inversions.get(name, id), now -> now.status().hasEnded());
  }

  @Operation(summary = "Get the job with its defaults filled in, ready to post again")
  @GetMapping(path = "/{id}/job", produces = APPLICATION_JSON_VALUE)
  ResponseEntity<Download> getJob(Principal owner, @PathVariable UUID id) {
    return artifacts.get(inversions.get(owner.getName(), id).id(), Artifacts.JOB).asJson();
  }

  @Operation(summary = "Download the job and its files, to rerun on any server")
  @GetMapping(path = "/{id}/bundle", produces = ZIP)
  ResponseEntity<Download> getBundle(Principal owner, @PathVariable UUID id) throws IOException {
    return bundles
        .of(inversions.get(owner.getName(), id).id())
        .asFile(id + ".zip", MediaType.valueOf(ZIP));
  }

  @Operation(summary = "Stop a job, unless it has ended")
  @PostMapping(path = "/{id}/cancel", produces = APPLICATION_JSON_VALUE)
  Inversion cancelInversion(Principal owner, @PathVariable UUID id) {
    removals.cancel(inversions.get(owner.getName(), id));
    return inversions.get(owner.getName(), id);
  }

  @Operation(summary = "Stop a job and remove it, with its results")
  @DeleteMapping("/{id}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void deleteInversion(Principal owner, @PathVariable UUID id) {
    removals.delete(inversions.get(owner.getName(), id));
  }
}
