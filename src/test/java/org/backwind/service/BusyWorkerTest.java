package org.backwind.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.jdbc.core.simple.JdbcClient;

/** A worker that is busy with jobs of many minutes. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class BusyWorkerTest {
  /** One for a long job, and two for those that look quick. */
  private static final int SEATS = 3;

  private final Service service =
      Service.start(Databases.create(), "--backwind.workers=1", "--backwind.heartbeat=500ms");
  private final Client client = service.anonymous();

  @AfterEach
  void empty() {
    client
        .get("/v1/inversions")
        .json()
        .path("items")
        .forEach(job -> client.delete(job.at("/links/self").asString()));
  }

  @AfterAll
  void stop() {
    service.close();
  }

  private List<String> submit(String job, int times) {
    return Stream.generate(() -> Client.pathOf(client.submit(job))).limit(times).toList();
  }

  @Test
  void smallJobsPassAnyNumberOfLongOnesThatLookQuick() {
    List<String> slow = submit(Jobs.SLOWER_THAN_IT_LOOKS, 20);

    client.solve(Jobs.EXACT);
    client.solve(Jobs.sampled(400));

    assertThat(slow).map(client::status).containsOnly("running", "queued");
    assertThat(slow.subList(0, SEATS)).map(client::status).containsOnly("running");
    // Those that outlast a trial make way again, and no death is held against them.
    await()
        .atMost(Client.PATIENCE)
        .until(() -> service.count("scheduled_tasks where trials > 0") > 0);
    assertThat(service.count("scheduled_tasks where consecutive_failures > 0")).isZero();
  }

  @Test
  void aDeadWorkersJobDisplacesTheRunningOnes() {
    List<String> slow = submit(Jobs.ENDLESS, 2);
    client.untilComputing(slow.get(0));

    service
        .context()
        .getBean(JdbcClient.class)
        .sql(
            """
            update scheduled_tasks set picked = true, picked_by = 'gone', last_heartbeat = now()
            where not picked
            """)
        .update();

    client.untilComputing(slow.get(1));
    assertThat(client.status(slow.get(0))).isEqualTo("queued");
    assertThat(service.count("scheduled_tasks where not picked and consecutive_failures = 0"))
        .isOne();
  }
}
