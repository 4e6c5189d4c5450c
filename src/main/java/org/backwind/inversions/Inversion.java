package org.backwind.inversions;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.backwind.job.Fault;
import org.jspecify.annotations.Nullable;

/** A job's status, as callers see it. */
@Schema(description = "The status of a job.")
public record Inversion(
    UUID id,
    @Nullable String name,
    Status status,
    Progress progress,
    Instant createdAt,
    @Nullable Instant startedAt,
    @Nullable Instant finishedAt,
    @Nullable Fault error,
    @JsonIgnore long serial,
    @JsonIgnore String owner,
    @JsonIgnore long memoryBytes,
    @JsonIgnore @Nullable String requestSha256) {

  /** How far a job has got. */
  public record Progress(
      String phase,
      @Schema(description = "Of the whole computation, from 0 to 1.") double fraction,
      @Schema(description = "The least effective sample size so far.") @Nullable Double ess) {}

  public String path() {
    return "/v1/inversions/" + id;
  }

  /** The routes that can be called now. */
  @JsonProperty
  public Map<String, String> links() {
    Map<String, String> links = new LinkedHashMap<>();
    links.put("self", path());
    links.put("job", path() + "/job");
    links.put("bundle", path() + "/bundle");
    if (!status.hasEnded()) {
      links.put("cancel", path() + "/cancel");
    }
    if (status.hasResult()) {
      links.put("result", path() + "/result");
      links.put("netcdf", path() + "/result.nc");
      links.put("arrays", path() + "/arrays");
      links.put("queries", path() + "/queries");
    }
    return links;
  }
}
