package org.backwind.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Calls a service over HTTP, always with the same headers. */
record Client(int port, Map<String, String> headers) {
  static final Duration PATIENCE = Duration.ofMinutes(2);
  static final String BOUNDARY = "a-boundary";

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  record Reply(int status, HttpHeaders headers, byte[] body) {
    String text() {
      return new String(body, UTF_8);
    }

    JsonNode json() {
      return JsonMapper.shared().readTree(body);
    }

    String id() {
      return json().required("id").asString();
    }

    Reply expect(int wanted) {
      assertThat(status)
          .as(() -> text().substring(0, Math.min(2000, text().length())))
          .isEqualTo(wanted);
      if (wanted >= 400) {
        assertThat(headers.firstValue("Content-Type").orElse(""))
            .startsWith("application/problem+json");
        assertThat(text()).doesNotContain("Exception", "org.backwind", "select ", "insert ");
      }
      return this;
    }
  }

  Client(int port) {
    this(port, Map.of());
  }

  Client with(String header, String value) {
    Map<String, String> more = new HashMap<>(headers);
    more.put(header, value);
    return new Client(port, more);
  }

  Client waiting() {
    return with("Prefer", "wait=60");
  }

  Reply get(String path) {
    return send("GET", path, new byte[0]);
  }

  Reply delete(String path) {
    return send("DELETE", path, new byte[0]);
  }

  Reply post(String path, String json) {
    return with("Content-Type", "application/json").send("POST", path, json.getBytes(UTF_8));
  }

  Reply postParts(String path, byte[] body) {
    return with("Content-Type", "multipart/form-data; boundary=" + BOUNDARY)
        .send("POST", path, body);
  }

  Reply upload(String name, byte[] content) {
    return postParts("/v1/files", multipart("", Map.of(name, content)));
  }

  Reply submit(String job) {
    return post("/v1/inversions", job);
  }

  Reply submit(String job, Map<String, byte[]> files) {
    return postParts("/v1/inversions", multipart(job, files));
  }

  /** Runs a job to success, and returns its path. */
  String solve(String job, Map<String, byte[]> files) {
    String path = pathOf(files.isEmpty() ? submit(job) : submit(job, files));
    assertThat(ended(path).path("status").asString()).as(get(path).text()).isEqualTo("succeeded");
    return path;
  }

  String solve(String job) {
    return solve(job, Map.of());
  }

  static String pathOf(Reply accepted) {
    return accepted.expect(202).headers().firstValue("Location").orElseThrow();
  }

  static String idOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  String status(String path) {
    return get(path).expect(200).json().path("status").asString();
  }

  JsonNode ended(String path) {
    return waiting().until(path, status -> status.path("finishedAt").isString());
  }

  JsonNode until(String path, Predicate<JsonNode> condition) {
    return await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .until(() -> get(path).json(), condition);
  }

  /** Waits until a worker has begun to compute the job. */
  void untilComputing(String path) {
    until(path, status -> status.at("/progress/fraction").asDouble() > 0);
    assertThat(status(path)).isEqualTo("running");
  }

  Reply send(String method, String path, byte[] body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .timeout(PATIENCE)
            .method(method, BodyPublishers.ofByteArray(body));
    headers.forEach(request::header);
    try {
      var response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
      return new Reply(response.statusCode(), response.headers(), response.body());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** An empty job is left out. */
  static byte[] multipart(String job, Map<String, byte[]> files) {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    if (!job.isEmpty()) {
      part(body, "name=\"job\"", job.getBytes(UTF_8));
    }
    files.forEach((name, bytes) -> part(body, "name=\"file\"; filename=\"" + name + "\"", bytes));
    body.writeBytes(("--" + BOUNDARY + "--\r\n").getBytes(UTF_8));
    return body.toByteArray();
  }

  private static void part(ByteArrayOutputStream body, String names, byte[] content) {
    String head = "--" + BOUNDARY + "\r\nContent-Disposition: form-data; " + names + "\r\n\r\n";
    body.writeBytes(head.getBytes(UTF_8));
    body.writeBytes(content);
    body.writeBytes("\r\n".getBytes(UTF_8));
  }
}
