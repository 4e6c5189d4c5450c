package org.backwind.queue;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import org.backwind.node.Settings;
import org.backwind.web.MemoryPool;
import org.backwind.web.Problem;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Refuses at once the tasks that should not join the queue. */
@Component
public final class Admission {
  private final TaskQueue queue;
  private final JdbcClient jdbc;
  private final Settings settings;
  private final Memory own;

  Admission(TaskQueue queue, JdbcClient jdbc, Settings settings, MeterRegistry meters) {
    this.queue = queue;
    this.jdbc = jdbc;
    this.settings = settings;
    own = Memory.available(settings);
    Gauge.builder("backwind.queue.depth", () -> queue.count(false))
        .description("Tasks that wait for a worker")
        .register(meters);
    Gauge.builder("backwind.queue.running", () -> queue.count(true))
        .description("Tasks that workers hold")
        .register(meters);
  }

  public void checkLength(String owner) {
    int limit = settings.limits().queueLength();
    if (queue.lengthFor(owner) >= limit) {
      throw new Problem(
          HttpStatus.TOO_MANY_REQUESTS,
          "You have %d jobs queued or running, which is the limit. Wait for some to end."
              .formatted(limit));
    }
  }

  /** Compares with the live workers or, while there is none, with this process. */
  public void checkMemory(String what, Memory needed) {
    if (settings.workers() > 0 && needed.total() <= own.total() && needed.heap() <= own.heap()) {
      return;
    }
    Memory best =
        jdbc.sql(
                """
                select memory_bytes, heap_bytes from workers
                where seen_at > now() - interval '1 minute'
                order by memory_bytes >= ? and heap_bytes >= ? desc, memory_bytes desc limit 1
                """)
            .params(needed.total(), needed.heap())
            .query((row, number) -> new Memory(row.getLong(1), row.getLong(2)))
            .optional()
            .orElse(own);
    if (needed.total() > best.total()) {
      throw MemoryPool.tooLarge(what, needed.total(), best.total());
    }
    if (needed.heap() > best.heap()) {
      throw MemoryPool.tooLarge(what + ", in the Java heap alone,", needed.heap(), best.heap());
    }
  }

  /** Records that this process is a live worker, and how large a task it can take. */
  public void announce(String worker) {
    jdbc.sql(
            """
            insert into workers (name, memory_bytes, heap_bytes) values (?, ?, ?)
            on conflict (name) do update set seen_at = now()
            """)
        .params(worker, own.total(), own.heap())
        .update();
  }

  /** Forgets a worker process that is stopping, and those that were killed. */
  public void retire(String worker) {
    jdbc.sql("delete from workers where name = ? or seen_at < now() - interval '1 day'")
        .param(worker)
        .update();
  }
}
