package org.backwind.results.export;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.io.IOException;
import java.security.Principal;
import java.time.Duration;
import java.util.UUID;
import org.backwind.results.Deliveries;
import org.backwind.web.Download;
import org.backwind.web.Problem;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;

@Tag(name = "Exports", description = "A result as files and maps. 409 until there is a result.")
@RestController
@RequestMapping("/v1/inversions/{id}")
record ExportRoutes(Deliveries deliveries) {
  private static final String NETCDF = "application/x-netcdf";

  /** A browser or curl would save an early 202 as an empty file. */
  private static final String WAIT = "wait=60";

  private static final Duration LONGEST_AVERAGING = Duration.ofDays(366);

  @Operation(summary = "Get the summary as a table, with a row for each element")
  @ApiResponse(
      responseCode = "200",
      content = @Content(mediaType = "text/csv", schema = @Schema(implementation = Download.class)))
  @GetMapping("/result.csv")
  DeferredResult<ResponseEntity<Download>> getResultCsv(
      Principal owner,
      @PathVariable UUID id,
      @RequestHeader(name = "Prefer", defaultValue = WAIT) String prefer)
      throws IOException {
    return deliveries.deliver(owner.getName(), id, ExportProducts.TABLE, prefer);
  }

  @Operation(summary = "Get the whole result as netCDF, for xarray and ArviZ")
  @ApiResponse(
      responseCode = "200",
      content = @Content(mediaType = NETCDF, schema = @Schema(implementation = Download.class)))
  @GetMapping("/result.nc")
  DeferredResult<ResponseEntity<Download>> getResultNetcdf(
      Principal owner,
      @PathVariable UUID id,
      @RequestHeader(name = "Prefer", defaultValue = WAIT) String prefer)
      throws IOException {
    return deliveries.deliver(owner.getName(), id, ExportProducts.NETCDF, prefer);
  }

  @Operation(summary = "Get the PARIS flux file of a job with a grid")
  @ApiResponse(
      responseCode = "200",
      content = @Content(mediaType = NETCDF, schema = @Schema(implementation = Download.class)))
  @GetMapping("/paris/flux.nc")
  DeferredResult<ResponseEntity<Download>> getParisFlux(
      Principal owner,
      @PathVariable UUID id,
      @RequestHeader(name = "Prefer", defaultValue = WAIT) String prefer)
      throws IOException {
    return deliveries.deliver(owner.getName(), id, ExportProducts.FLUX, prefer);
  }

  @Operation(summary = "Get the PARIS concentration file of a job with a grid")
  @ApiResponse(
      responseCode = "200",
      content = @Content(mediaType = NETCDF, schema = @Schema(implementation = Download.class)))
  @GetMapping("/paris/concentration.nc")
  DeferredResult<ResponseEntity<Download>> getParisConcentration(
      Principal owner,
      @PathVariable UUID id,
      @Parameter(
              description = "How long each observation lasts from its time.",
              schema = @Schema(type = "string", format = "duration", example = "PT4H"))
          @RequestParam(defaultValue = "PT0S")
          Duration averaging,
      @RequestHeader(name = "Prefer", defaultValue = WAIT) String prefer)
      throws IOException {
    if (averaging.isNegative()
        || averaging.compareTo(LONGEST_AVERAGING) > 0
        || averaging.toNanosPart() != 0) {
      throw new Problem(
          HttpStatus.BAD_REQUEST,
          "averaging must be whole seconds from PT0S to P366D, such as PT4H.");
    }
    return deliveries.deliver(owner.getName(), id, ExportProducts.concentration(averaging), prefer);
  }

  @Operation(summary = "Get the prior and posterior flux maps of one period")
  @ApiResponse(
      responseCode = "200",
      content = @Content(schema = @Schema(implementation = MapDocument.class)))
  @GetMapping(path = "/maps", produces = MediaType.APPLICATION_JSON_VALUE)
  DeferredResult<ResponseEntity<Download>> getMaps(
      Principal owner,
      @PathVariable UUID id,
      @Parameter(description = "A position in the answer's periods.")
          @RequestParam(defaultValue = "0")
          int period,
      @Parameter(description = "All sectors together if left out.") @RequestParam(required = false)
          @Nullable String sector,
      @RequestHeader(name = "Prefer", defaultValue = WAIT) String prefer)
      throws IOException {
    return deliveries.deliver(owner.getName(), id, ExportProducts.maps(period, sector), prefer);
  }
}
