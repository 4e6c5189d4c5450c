package org.backwind.job;

import java.util.List;
import java.util.Objects;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The JSON Schema of jobs and queries, which also tells the readers which fields exist. */
public final class JobSchema {
  private static final JsonNode DEFINITIONS =
      JsonMapper.shared()
          .readTree(Objects.requireNonNull(JobSchema.class.getResourceAsStream("schemas.json")));

  private JobSchema() {}

  /**
   * The schemas by name, for an OpenAPI document's components. The roots are {@code Job}, {@code
   * Query} and {@code JointQuery}.
   */
  public static JsonNode definitions() {
    return DEFINITIONS.deepCopy();
  }

  /** The fields that one of the schemas allows. */
  public static List<String> fields(String definition) {
    return List.copyOf(DEFINITIONS.required(definition).required("properties").propertyNames());
  }
}
