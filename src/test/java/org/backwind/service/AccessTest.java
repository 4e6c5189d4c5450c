package org.backwind.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.UUID;
import org.backwind.service.Client.Reply;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import tools.jackson.databind.JsonNode;

class AccessTest {
  private final Service service = Service.shared();
  private final Client alice = service.as("alice");
  private final Client bob = service.as("bob");

  /** Goes through the OpenAPI document, so that a new route cannot be forgotten. */
  @Test
  void everyRouteNeedsATokenAndHidesOtherOwnersIds() {
    String file = alice.upload("H.npy", Jobs.sensitivity()).id();
    String job = alice.waiting().submit(Jobs.withFile(file)).id();
    String unknown = UUID.randomUUID().toString();
    JsonNode paths = service.anonymous().get("/v3/api-docs").expect(200).json().path("paths");
    assertThat(paths.size()).isGreaterThan(10);
    for (Map.Entry<String, JsonNode> route : paths.properties()) {
      String id = route.getKey().startsWith("/v1/files") ? file : job;
      String path = route.getKey().replace("{id}", id).replace("{name}", "covariance") + "?name=x";
      for (String method : route.getValue().propertyNames()) {
        call(service.anonymous(), method, path).expect(401);
        call(service.as("stranger"), method, path).expect(401);
        if (path.contains(id)) {
          assertThat(call(bob, method, path).expect(404).text().replace(id, unknown))
              .isEqualTo(call(bob, method, path.replace(id, unknown)).text());
        }
      }
    }
    assertThat(bob.get("/v1/inversions?limit=1000").text()).doesNotContain(job);
    assertThat(bob.get("/v1/files?limit=1000").text()).doesNotContain(file);
    bob.submit(Jobs.withFile(file)).expect(422);
    alice.get("/v1/inversions/" + job + "/result").expect(200);
  }

  private static Reply call(Client client, String method, String path) {
    return method.equals("post")
        ? client.post(path, "{}")
        : method.equals("get") ? client.get(path) : client.delete(path);
  }

  @Test
  void keysAndHashesRevealNothingAcrossOwners() {
    String first = alice.with("Idempotency-Key", "shared").submit(Jobs.EXACT).expect(202).id();
    assertThat(
            bob.with("Idempotency-Key", "shared")
                .waiting()
                .submit(Jobs.sampled(100))
                .expect(202)
                .id())
        .isNotEqualTo(first);
    byte[] table = "a,b\n1,2\n".getBytes(StandardCharsets.UTF_8);
    String sha256 = alice.upload("a.csv", table).json().path("sha256").asString();
    assertThat(bob.get("/v1/files?sha256=" + sha256).json().path("items")).isEmpty();
  }

  @Test
  void healthIsOpenAndMetricsNeedAToken() {
    service.anonymous().get("/actuator/health/liveness").expect(200);
    service.anonymous().get("/actuator/health/readiness").expect(200);
    service.anonymous().get("/swagger-ui/index.html").expect(200);
    service.anonymous().get("/actuator/prometheus").expect(401);
    alice.solve(Jobs.EXACT);
    assertThat(alice.get("/actuator/prometheus").text())
        .contains("backwind_queue_depth", "backwind_queue_wait_seconds", "backwind_solve_seconds");
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void aTokenInAMalformedHeaderStaysOutOfTheLog(CapturedOutput log) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), service.port())) {
      String request =
          "GET /v1/inversions HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer swordfish\1\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(StandardCharsets.UTF_8));
      assertThat(socket.getInputStream().readNBytes(12))
          .asString(StandardCharsets.UTF_8)
          .isEqualTo("HTTP/1.1 400");
    }
    assertThat(log.getAll()).doesNotContain("swordfish");
  }

  @Test
  void refusesToListenBeyondLoopbackWithoutTokens() {
    assertThatThrownBy(() -> Service.start(service.database(), "--server.address=0.0.0.0"))
        .hasStackTraceContaining("BACKWIND_TOKENS");
  }

  @Test
  void aMalformedTokenListIsRefusedWithoutQuotingIt() {
    assertThatThrownBy(() -> Service.start(service.database(), "--backwind.tokens=a:b,hunter2"))
        .hasStackTraceContaining("Entry 2")
        .message()
        .doesNotContain("hunter2");
  }
}
