package org.backwind.inversions;

import java.io.IOException;
import java.util.List;
import org.backwind.files.Received;
import org.backwind.files.Sha256;
import org.backwind.web.Json;
import org.backwind.web.Problem;
import org.springframework.http.HttpStatus;
import tools.jackson.databind.JsonNode;

/** A caller's name for one submission, with a hash of what was submitted under it. */
record IdempotencyKey(String value, String requestSha256) {
  private static final int MAX_LENGTH = 255;

  static IdempotencyKey of(String value, JsonNode job, List<Received> files) throws IOException {
    if (value.length() > MAX_LENGTH) {
      throw new Problem(
          HttpStatus.BAD_REQUEST, "Idempotency-Key is longer than " + MAX_LENGTH + " characters.");
    }
    List<String> contents =
        files.stream().map(file -> file.sha256() + file.name()).sorted().toList();
    return new IdempotencyKey(
        value, Sha256.of(out -> Json.MAPPER.writeValue(out, List.of(job, contents))));
  }

  /** The job that this key made before, provided that the request is the same. */
  Inversion replay(Inversion earlier) {
    if (!requestSha256.equals(earlier.requestSha256())) {
      throw new Problem(
          HttpStatus.UNPROCESSABLE_CONTENT,
          "This Idempotency-Key was used for another job, " + earlier.id() + ".");
    }
    return earlier;
  }
}
