package org.backwind.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.backwind.node.Resources;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import tools.jackson.databind.JsonNode;

/** An API node, and worker processes to which things happen in mid-solve. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "needs POSIX signals")
class WorkerFaultsTest {
  /** Long enough for a signal to arrive in mid-solve. */
  private static final double LEAST_SECONDS = 2;

  @Test
  void aJobEndsOnceWithTheSameAnswerWhateverHappensToItsWorker() throws Exception {
    try (Resources running = new Resources()) {
      Service api = running.add(Service.start(Databases.create(), "--backwind.workers=0"));
      Client client = api.anonymous();
      Node first = running.add(worker(api));
      String job;
      JsonNode whole;
      // The first job only warms the worker. Then the rows double until one is long enough.
      client.solve(Jobs.laborious(100, 4000));
      int rows = 100;
      do {
        job = Jobs.laborious(rows, 20_000);
        whole = result(client, client.solve(job));
        rows *= 2;
      } while (whole.at("/provenance/solveSeconds").asDouble() < LEAST_SECONDS);
      JsonNode undisturbed = whole.path("variables");

      String paused = Client.pathOf(client.submit(job));
      client.untilComputing(paused);
      first.signal("STOP");
      Node second = running.add(worker(api));
      JsonNode takenOver = result(client, paused);
      assertThat(takenOver.path("variables")).isEqualTo(undisturbed);

      String killed = Client.pathOf(client.submit(job));
      client.untilComputing(killed);
      second.kill();
      first.signal("CONT");
      assertThat(result(client, killed).path("variables")).isEqualTo(undisturbed);
      // The worker that came back has finished with the first job by now, and changed nothing.
      assertThat(result(client, paused)).isEqualTo(takenOver);
      assertThat(first.log())
          .containsPattern("\\[job " + Client.idOf(paused) + "].*(Stopped|Dropped)");

      String handedBack = Client.pathOf(client.submit(Jobs.ENDLESS));
      client.untilComputing(handedBack);
      first.close();
      assertThat(client.status(handedBack)).isEqualTo("queued");
      assertThat(api.count("scheduled_tasks where not picked and consecutive_failures = 0"))
          .isOne();
    }
  }

  private static Node worker(Service api) throws IOException {
    return Node.start(api.dataDir(), Databases.settings(api.database()));
  }

  private static JsonNode result(Client client, String path) {
    assertThat(client.ended(path).path("status").asString()).isEqualTo("succeeded");
    return client.get(path + "/result").expect(200).json();
  }
}
