package org.backwind.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class OpenApiTest {
  private static final Path COMMITTED = Path.of("openapi/openapi.json");

  private final Client alice = Service.shared().as("alice");
  private final JsonNode served = alice.get("/v3/api-docs").expect(200).json();

  @Test
  void theCommittedDocumentIsCurrent() throws IOException {
    if (Boolean.getBoolean("openapi.write")) {
      Files.writeString(COMMITTED, served.toPrettyString() + "\n");
    }
    assertThat(JsonMapper.shared().readTree(COMMITTED).equals(served))
        .as("openapi/ is stale: run ./mvnw test -Dtest=OpenApiTest -Dopenapi.write=true")
        .isTrue();
  }

  @Test
  void everyReferenceResolves() {
    assertThat(served.findValuesAsString("$ref"))
        .isNotEmpty()
        .allSatisfy(ref -> assertThat(served.at(ref.substring(1)).isObject()).as(ref).isTrue());
  }

  @Test
  void theExamplesRun() {
    JsonNode jobs = examples("/v1/inversions");
    JsonNode queries = examples("/v1/inversions/{id}/queries");
    assertThat(jobs.propertyNames()).hasSize(2).containsExactlyElementsOf(queries.propertyNames());
    for (String name : jobs.propertyNames()) {
      String path = alice.solve(jobs.path(name).path("value").toString());
      alice.post(path + "/queries", queries.path(name).path("value").toString()).expect(200);
    }
  }

  private JsonNode examples(String route) {
    return served
        .path("paths")
        .path(route)
        .at("/post/requestBody/content/application~1json/examples");
  }
}
