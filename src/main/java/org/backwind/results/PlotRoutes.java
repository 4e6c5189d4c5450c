package org.backwind.results;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;
import static org.springframework.http.MediaType.APPLICATION_OCTET_STREAM_VALUE;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.io.IOException;
import java.security.Principal;
import java.util.UUID;
import org.backwind.node.Resources;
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

@Tag(name = "Plots", description = "Small parts of a finished job, for drawing it.")
@RestController
@RequestMapping("/v1/inversions/{id}")
record PlotRoutes(Solutions solutions, Deliveries deliveries) {

  @Operation(summary = "Get the observations' number and units, and where sites and elements lie")
  @GetMapping(path = "/outline", produces = APPLICATION_JSON_VALUE)
  Outline getOutline(Principal owner, @PathVariable UUID id) throws IOException {
    try (Resources scope = new Resources()) {
      return Outline.of(solutions.open(solutions.finished(owner.getName(), id), scope).job());
    }
  }

  @Operation(summary = "Get the draws of one element, chain by chain, as npy")
  @ApiResponse(
      responseCode = "200",
      content =
          @Content(
              mediaType = APPLICATION_OCTET_STREAM_VALUE,
              schema = @Schema(implementation = Download.class)))
  @GetMapping("/trace")
  DeferredResult<ResponseEntity<Download>> getTrace(
      Principal owner,
      @PathVariable UUID id,
      @Parameter(description = "A variable, a total or a quantity.") @RequestParam String name,
      @Parameter(description = "Its position, from 0.") @RequestParam(defaultValue = "0")
          int element,
      @RequestHeader(name = "Prefer", required = false) @Nullable String prefer)
      throws IOException {
    return deliveries.deliver(
        owner.getName(), id, TraceProducts.productName(name, element), prefer);
  }
}
