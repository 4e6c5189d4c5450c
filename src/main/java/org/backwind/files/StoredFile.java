package org.backwind.files;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.backwind.database.Blobs.Blob;

/** A file in the database. */
@Schema(name = "File", description = "An uploaded file. Jobs name it by its `id`.")
public record StoredFile(
    UUID id,
    String name,
    long size,
    String sha256,
    Instant createdAt,
    List<ArrayInfo> arrays,
    @JsonIgnore long serial,
    @JsonIgnore Blob blob) {

  /** One array of a file. */
  public record ArrayInfo(
      String name,
      int[] shape,
      @Schema(allowableValues = {"number", "boolean", "text"}) String type) {}
}
