package org.backwind.web;

import io.swagger.v3.core.converter.ModelConverters;
import io.swagger.v3.core.util.Json31;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.parameters.Parameter;
import io.swagger.v3.oas.models.responses.ApiResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.backwind.job.JobSchema;
import org.springdoc.core.customizers.OpenApiCustomizer;
import org.springframework.boot.info.BuildProperties;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/**
 * Completes what springdoc finds in the routes. They read their own request bodies, to keep within
 * the limits, so those bodies and their examples are described in openapi-additions.json.
 */
@Component
record OpenApiDocument(BuildProperties build) implements OpenApiCustomizer {
  @Override
  public void customise(OpenAPI api) {
    OpenAPI additions = convert(additions(), OpenAPI.class);
    api.info(additions.getInfo().version(build.getVersion()))
        .servers(additions.getServers())
        .security(additions.getSecurity());
    api.getComponents().securitySchemes(additions.getComponents().getSecuritySchemes());

    Map<String, Schema<?>> schemas = new TreeMap<>();
    ModelConverters.getInstance(true).readAll(ProblemResponses.Body.class).forEach(schemas::put);
    api.getComponents().getSchemas().forEach(schemas::put);
    additions.getComponents().getSchemas().forEach(schemas::put);
    for (Map.Entry<String, JsonNode> definition : JobSchema.definitions().properties()) {
      if (schemas.put(definition.getKey(), convert(definition.getValue(), Schema.class)) != null) {
        throw new IllegalStateException("Two schemas are named " + definition.getKey());
      }
    }
    api.getComponents().setSchemas(new TreeMap<>(schemas));

    api.getPaths().values().stream()
        .flatMap(path -> path.readOperations().stream())
        .forEach(operation -> complete(operation, additions));
  }

  private static void complete(Operation operation, OpenAPI additions) {
    String id = operation.getOperationId();
    operation.setRequestBody(additions.getComponents().getRequestBodies().get(id));
    Map<String, ApiResponse> responses = additions.getComponents().getResponses();
    if (responses.containsKey(id)) {
      operation.getResponses().addApiResponse("200", responses.get(id));
    }
    for (var parameter :
        Objects.requireNonNullElse(operation.getParameters(), List.<Parameter>of())) {
      // A parameter that is null in Java is absent in HTTP.
      Set<String> types = parameter.getSchema().getTypes();
      if (types != null && types.size() > 1) {
        types.remove("null");
      }
      if (parameter.getName().equals("Prefer")) {
        parameter
            .description(
                "`wait=N` holds the answer until the work ends or N seconds pass (60 at most).")
            .example("wait=30");
        if (!id.endsWith("Inversion")) {
          operation.getResponses().addApiResponse("202", responses.get("queued"));
        }
      }
    }
    operation.getResponses().addApiResponse("4XX", responses.get("refused"));
    operation.getResponses().addApiResponse("5XX", responses.get("unavailable"));
  }

  private static JsonNode additions() {
    return Json.MAPPER.readTree(
        Objects.requireNonNull(
            OpenApiDocument.class.getResourceAsStream("openapi-additions.json")));
  }

  /** Swagger's models need its own mapper, which is of an older Jackson. */
  private static <T> T convert(JsonNode node, Class<T> type) {
    try {
      return Json31.mapper().readValue(node.toString(), type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
