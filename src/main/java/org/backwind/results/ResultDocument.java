package org.backwind.results;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.swagger.v3.oas.annotations.media.Schema;
import java.io.ByteArrayOutputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import org.backwind.inference.summary.Summary;
import org.backwind.job.ArraySource.DataFile;
import org.backwind.job.Job;
import org.backwind.web.Json;

/**
 * A result's JSON, written ahead of its provenance so that {@code solveSeconds} counts the writing.
 */
public final class ResultDocument {
  /** What it takes to repeat a result. {@code files} maps each name to its SHA-256. */
  record Provenance(String version, long seed, Map<String, String> files, double solveSeconds) {}

  /** The document's form, for the OpenAPI document. */
  @Schema(name = "Result")
  record Shape(@JsonUnwrapped Summary summary, Provenance provenance) {}

  private final byte[] summary;
  private final Job job;
  private final String version;

  public ResultDocument(Summary summary, Job job, String version) {
    this.summary = Json.MAPPER.writeValueAsBytes(summary);
    this.job = job;
    this.version = version;
  }

  public byte[] withSolveSeconds(double seconds) {
    Map<String, String> files = new LinkedHashMap<>();
    for (DataFile file : job.files()) {
      files.put(files.containsKey(file.name()) ? file.id() : file.name(), file.sha256());
    }
    String provenance =
        Json.MAPPER.writeValueAsString(
            new Provenance(version, job.sampling().seed(), files, seconds));
    ByteArrayOutputStream out =
        new ByteArrayOutputStream(summary.length + provenance.length() + 32);
    out.write(summary, 0, summary.length - "}".length());
    out.writeBytes((",\"provenance\":" + provenance + "}").getBytes(UTF_8));
    return out.toByteArray();
  }
}
