package org.backwind.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.backwind.queue.Claim;
import org.backwind.queue.Memory;
import org.backwind.queue.Room;
import org.backwind.queue.Setback;
import org.backwind.queue.Task;
import org.backwind.queue.TaskQueue;
import org.backwind.worker.Endings;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Plays the workers' part against a node that has none. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class QueueTest {
  private static final Memory PLENTY = Memory.inHeap(Long.MAX_VALUE);
  private static final Room IDLE = new Room(true, Memory.inHeap(100), Memory.inHeap(100), true);
  private static final Room BUSY = new Room(true, new Memory(100, 40), Memory.inHeap(100), false);

  private final Service service = Service.start(Databases.create(), "--backwind.workers=0");
  private final TaskQueue queue = service.context().getBean(TaskQueue.class);
  private final Endings endings = service.context().getBean(Endings.class);
  private final JdbcClient jdbc = service.context().getBean(JdbcClient.class);

  @BeforeEach
  void empty() {
    jdbc.sql("delete from inversions").update();
  }

  @AfterAll
  void stop() {
    service.close();
  }

  private Task add(String owner, long memory, boolean quick) {
    return add(owner, memory, quick ? 1 : 2 * Task.QUICK_OPERATIONS);
  }

  private Task add(String owner, long memory, double operations) {
    UUID id = UUID.randomUUID();
    jdbc.sql("insert into inversions (id, owner, memory_bytes) values (?, ?, 0)")
        .params(id, owner)
        .update();
    Task task = new Task(id, Task.RESULT, owner, Memory.inHeap(memory), operations);
    queue.add(task);
    return task;
  }

  private Claim claim(Room room) {
    return queue.claimNext("test", room).orElseThrow();
  }

  @Test
  void ownersTakeTurns() {
    for (int i = 0; i < 1000; i++) {
      add("many", 1, false);
    }
    queue.finish(claim(IDLE));
    claim(IDLE);
    add("few", 1, false);
    add("few", 1, false);
    List<String> served = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      served.add(claim(BUSY).task().owner());
    }
    assertThat(served).containsExactly("few", "many", "few", "many", "many");
  }

  @Test
  void aJobThatFitsOnlyAloneWaitsAndIsNotPassedByLongOnes() {
    add("a", 101, false);
    Task large = add("a", 60, false);
    add("a", 10, false);
    Task quick = add("a", 10, true);
    assertThat(queue.claimNext("test", BUSY)).isEmpty();
    assertThat(queue.claimQuick("test", BUSY).orElseThrow().task()).isEqualTo(quick);
    assertThat(claim(IDLE).task()).isEqualTo(large);
  }

  @Test
  void trialsGoToTheLeastTriedSmallestAndNewest() {
    Task tried = add("a", 1, 1.0);
    queue.handBack(claim(IDLE), Setback.OUTLASTED_TRIAL);
    Task small = add("a", 1, 10.0);
    Task older = add("a", 1, 1000.0);
    Task newer = add("a", 1, 1000.0);
    add("a", 1, false);
    add("a", 60, true);

    assertThat(trial(1, Duration.ofHours(1), 1)).as("too large").isEmpty();
    assertThat(trial(1e20, Duration.ZERO, 0)).as("too old").isEmpty();
    assertThat(trial(1e20, Duration.ofHours(1), 0)).contains(small);
    assertThat(trial(1e20, Duration.ZERO, 2)).contains(newer);
    assertThat(trial(1e20, Duration.ZERO, 1)).contains(older);
    assertThat(trial(1e20, Duration.ofHours(1), 1)).isEmpty();
    assertThat(trial(1e20, Duration.ZERO, 2)).contains(tried);
    assertThat(trial(1e20, Duration.ofHours(1), 3)).as("long, or short of memory").isEmpty();
  }

  private Optional<Task> trial(double operations, Duration recent, int trials) {
    return queue.claimForTrial("test", BUSY, operations, recent, trials).map(Claim::task);
  }

  @Test
  void aJobWhoseWorkerDiedRunsAloneAndFailsAtTheThirdDeath() {
    String path = Client.pathOf(service.anonymous().submit(Jobs.EXACT));
    Room idle = new Room(true, PLENTY, PLENTY, true);
    Room busy = new Room(true, PLENTY, PLENTY, false);
    for (int deaths = 0; deaths < 3; deaths++) {
      assertThat(service.anonymous().status(path)).isEqualTo("queued");
      Claim claim = claim(idle);
      assertThat(claim.runsAlone()).isEqualTo(deaths > 0);
      // Every living worker may notice the same death.
      endings.workerDied(claim.id(), claim.token());
      endings.workerDied(claim.id(), claim.token());
      assertThat(queue.claimNext("test", busy)).isEmpty();
      assertThat(queue.finish(claim)).as("an old attempt's write").isFalse();
    }
    assertThat(service.anonymous().get(path).text()).contains("\"failed\"", "died 3 times");
  }
}
