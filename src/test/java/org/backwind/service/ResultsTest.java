package org.backwind.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.backwind.service.Client.Reply;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What can be asked of a finished job. */
class ResultsTest {
  private final Client alice = Service.shared().as("alice");

  private static double lastDouble(byte[] npy) {
    return ByteBuffer.wrap(npy).order(ByteOrder.LITTLE_ENDIAN).getDouble(npy.length - Double.BYTES);
  }

  @Test
  void anArrayIsTheSameInEveryFormat() {
    String covariance = alice.solve(Jobs.EXACT) + "/arrays/covariance";
    double json = alice.get(covariance).expect(200).json().at("/0/0").asDouble();
    assertThat(json).isCloseTo(Jobs.VARIANCE, within(1e-14));
    assertThat(lastDouble(alice.get(covariance + "?format=npy").body())).isEqualTo(json);
    assertThat(Double.parseDouble(alice.get(covariance + "?format=csv").text())).isEqualTo(json);
    alice.get(covariance + "?format=xml").expect(400);
    alice.get(covariance + ".nothing").expect(404);
  }

  @Test
  void everyListedArrayHasItsListedShape() {
    String path = alice.solve(Jobs.sampled(200));
    JsonNode listed = alice.get(path + "/arrays").expect(200).json();
    assertThat(listed.findValuesAsString("name")).contains("draws.x", "fit.posterior");
    for (JsonNode array : listed) {
      JsonNode values =
          alice.waiting().get(path + "/arrays/" + array.path("name").asString()).expect(200).json();
      for (JsonNode length : array.path("shape")) {
        assertThat(values).as(array.toString()).hasSize(length.asInt());
        values = values.path(0);
      }
    }
  }

  @Test
  void costlyWorkIsQueuedAndThenKept() {
    String path = alice.solve(withSites(Jobs.sampled(200))) + "/diagnostics?refit=true";
    Reply queued = alice.get(path).expect(202);
    assertThat(queued.headers().firstValue("Retry-After")).isPresent();
    Reply computed = alice.waiting().get(path).expect(200);
    assertThat(computed.json().path("sites").propertyNames()).containsExactly("north", "south");
    assertThat(alice.get(path).expect(200).body()).isEqualTo(computed.body());
  }

  private static String withSites(String job) {
    return job.replace("\"values\"", "\"site\": [\"north\", \"south\"], \"values\"");
  }

  @Test
  void aQueryUsesTheStoredPosterior() {
    String queries = alice.solve(Jobs.EXACT) + "/queries";
    JsonNode answer =
        alice.post(queries, "{\"quantities\": {\"y\": \"2 * x\"}}").expect(200).json();
    assertThat(answer.at("/quantities/y/mean/0").asDouble())
        .isCloseTo(2 * Jobs.MEAN, within(1e-12));
    alice.post(queries, "{\"quantities\": {\"y\": \"2 * z\"}}").expect(422);
  }

  @Test
  void aQueryAcrossJobsAddsTheirVariances() {
    String query =
        """
        {"inversions": {"a": "%s", "b": "%s"}, "correlation": 0, "quantities": {"sum": "a.x + b.x"}}
        """
            .formatted(Client.idOf(alice.solve(Jobs.EXACT)), Client.idOf(alice.solve(Jobs.EXACT)));
    JsonNode answer = alice.post("/v1/queries", query).expect(200).json();
    assertThat(answer.at("/quantities/sum/sd/0").asDouble())
        .isCloseTo(Math.sqrt(2 * Jobs.VARIANCE), within(1e-9));
    Service.shared().as("bob").post("/v1/queries", query).expect(404);
  }

  @Test
  void onePosteriorIsTheNextPriorEvenAfterItsJobIsDeleted() {
    String first = alice.solve(Jobs.EXACT);
    String job =
        Jobs.EXACT.replace(
            "\"mean\": 1, \"sd\": 1",
            """
            "mean": {"inversion": "ID", "array": "mean.x"},
            "covariance": {"inversion": "ID", "array": "covariance.x"}
            """
                .replace("ID", Client.idOf(first)));
    Service.shared().as("bob").submit(job).expect(422);
    String second = alice.solve(job);
    alice.delete(first).expect(204);
    assertThat(alice.get(second + "/arrays/mean.x").json().at("/0").asDouble())
        .isCloseTo((1 + 2 * (3 + 5)) / 5.0, within(1e-12));
  }

  @Test
  void diagnosticsComeOnRequestAndAreKept() {
    String path = alice.solve(withSites(Jobs.EXACT));
    Reply reply = alice.get(path + "/diagnostics").expect(200);
    assertThat(reply.json().path("sites").propertyNames()).containsExactly("north", "south");
    String kept = "artifacts where name = 'diagnostics.json' and inversion_id = '%s'";
    assertThat(Service.shared().count(kept.formatted(Client.idOf(path)))).isOne();
    assertThat(alice.get(path + "/diagnostics").expect(200).body()).isEqualTo(reply.body());
  }
}
