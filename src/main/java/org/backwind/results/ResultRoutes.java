package org.backwind.results;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.io.IOException;
import java.security.Principal;
import java.util.List;
import java.util.UUID;
import org.backwind.inference.summary.Diagnostics;
import org.backwind.inversions.Artifacts;
import org.backwind.node.Resources;
import org.backwind.queue.Task;
import org.backwind.web.Download;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;

@Tag(name = "Results", description = "What a finished job found. 409 until there is a result.")
@RestController
@RequestMapping("/v1/inversions/{id}")
record ResultRoutes(
    Solutions solutions, Artifacts artifacts, ArrayProducts arrays, Deliveries deliveries) {

  @Operation(summary = "Get the summary of the posterior")
  @ApiResponse(
      responseCode = "200",
      content = @Content(schema = @Schema(implementation = ResultDocument.Shape.class)))
  @GetMapping(path = "/result", produces = APPLICATION_JSON_VALUE)
  ResponseEntity<Download> getResult(Principal owner, @PathVariable UUID id) {
    return artifacts.get(solutions.finished(owner.getName(), id).id(), Task.RESULT).asJson();
  }

  @Operation(summary = "List the arrays that this result has")
  @GetMapping(path = "/arrays", produces = APPLICATION_JSON_VALUE)
  List<ArrayProducts.ResultArray> listArrays(Principal owner, @PathVariable UUID id)
      throws IOException {
    try (Resources scope = new Resources()) {
      return arrays.list(solutions.open(solutions.finished(owner.getName(), id), scope));
    }
  }

  @Operation(summary = "Get one array, such as covariance, draws.flux or fit.posterior")
  @ApiResponse(
      responseCode = "200",
      content = {
        @Content(mediaType = APPLICATION_JSON_VALUE, schema = @Schema(ref = "NestedLists")),
        @Content(
            mediaType = "application/octet-stream",
            schema = @Schema(implementation = Download.class)),
        @Content(mediaType = "text/csv", schema = @Schema(implementation = Download.class))
      })
  @GetMapping("/arrays/{name}")
  DeferredResult<ResponseEntity<Download>> getArray(
      Principal owner,
      @PathVariable UUID id,
      @Parameter(example = "covariance") @PathVariable String name,
      @Parameter(
              schema =
                  @Schema(
                      type = "string",
                      allowableValues = {"json", "npy", "csv"},
                      defaultValue = "json"))
          @RequestParam(defaultValue = "json")
          String format,
      @RequestHeader(name = "Prefer", required = false) @Nullable String prefer)
      throws IOException {
    String product = ArrayProducts.productName(name, ArrayFormat.named(format));
    return deliveries.deliver(owner.getName(), id, product, prefer);
  }

  @Operation(summary = "Get the fit of each site, and what leaving each out would change")
  @ApiResponse(
      responseCode = "200",
      content = @Content(schema = @Schema(implementation = Diagnostics.class)))
  @GetMapping(path = "/diagnostics", produces = APPLICATION_JSON_VALUE)
  DeferredResult<ResponseEntity<Download>> getDiagnostics(
      Principal owner,
      @PathVariable UUID id,
      @Parameter(description = "Sample again without each site, where reweighting is unreliable.")
          @RequestParam(defaultValue = "false")
          boolean refit,
      @RequestHeader(name = "Prefer", required = false) @Nullable String prefer)
      throws IOException {
    return deliveries.deliver(owner.getName(), id, DiagnosticProducts.productName(refit), prefer);
  }
}
