package org.backwind.queue;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.backwind.database.Notifications;
import org.backwind.database.Notifications.Event;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * db-scheduler's table. The library polls, keeps heartbeats and finds dead workers; the statements
 * here add what it lacks: fairness, admission by memory, and a fence on an attempt's writes.
 *
 * <p>A transaction that changes both a task and its inversion takes the task first.
 */
@Component
public final class TaskQueue {
  public static final String TASK_NAME = "compute";

  private static final String HELD =
      " where task_name = 'compute' and task_instance = :id and version = :token";

  private static final String FITS = "memory_bytes <= :freeTotal and heap_bytes <= :freeHeap";
  private static final String FITS_ALONE =
      "memory_bytes <= :wholeTotal and heap_bytes <= :wholeHeap";
  private static final String MAY_PASS = "quick and consecutive_failures = 0 and " + FITS;
  private static final String IN_TURN = " order by turn, execution_time";

  private final JdbcClient jdbc;
  private final Notifications notifications;

  TaskQueue(JdbcClient jdbc, Notifications notifications) {
    this.jdbc = jdbc;
    this.notifications = notifications;
  }

  /**
   * Adds a task unless it is there already. Owners take turns (start-time fair queueing): a task's
   * turn follows its owner's last one, but is no earlier than the turn now being served.
   */
  public void add(Task task) {
    jdbc.sql(
            """
            insert into scheduled_tasks
              (task_name, task_instance, inversion_id, artifact, owner, operations, quick,
               memory_bytes, heap_bytes, turn)
            values ('compute', gen_random_uuid(), :inversion, :artifact, :owner, :operations, :quick,
              :total, :heap,
              greatest(0,
                (select max(turn) + 1 from scheduled_tasks where owner = :owner),
                least((select max(turn) from scheduled_tasks where picked),
                      (select min(turn) from scheduled_tasks where not picked))))
            on conflict (inversion_id, artifact) do nothing
            """
                + Event.QUEUED.forEachRow())
        .param("inversion", task.inversion())
        .param("artifact", task.artifact())
        .param("owner", task.owner())
        .param("operations", task.operations())
        .param("quick", task.looksQuick())
        .param("total", task.memory().total())
        .param("heap", task.memory().heap())
        .query(row -> {});
  }

  /**
   * Takes the task whose turn it is, among those for which there is a slot. If that one does not
   * fit beside the running ones, takes none, so that a stream of small tasks cannot starve it.
   */
  public Optional<Claim> claimNext(String worker, Room room) {
    return claim(
        worker,
        room,
        FITS_ALONE + (room.forLong() ? "" : " and quick") + IN_TURN,
        FITS + " and (consecutive_failures = 0 or :idle)",
        Map.of());
  }

  /** Takes the first quick task that fits now, out of turn. */
  public Optional<Claim> claimQuick(String worker, Room room) {
    return claim(worker, room, MAY_PASS + IN_TURN, "true", Map.of());
  }

  /**
   * Takes the quick task that is likeliest to end at once: the least tried, smallest and newest.
   *
   * @param operations the most that it may be guessed to take
   * @param recent an untried task may be taken if it was added within this time
   * @param trials any other task may be taken if it has outlasted fewer trials than this
   */
  public Optional<Claim> claimForTrial(
      String worker, Room room, double operations, Duration recent, int trials) {
    String choice =
        """
         and operations <= :operations and (trials < :trials
          or trials = 0 and execution_time > now() - make_interval(secs => :recent))
        order by trials, operations, execution_time desc
        """;
    return claim(
        worker,
        room,
        MAY_PASS + choice,
        "true",
        Map.of("operations", operations, "recent", recent.toSeconds(), "trials", trials));
  }

  /** Takes a dead worker's task that no other has taken within some time, however busy this is. */
  public Optional<Claim> claimRetry(String worker, Room room, double waitedSeconds) {
    String overdue =
        " and consecutive_failures > 0 and last_failure <= now() - make_interval(secs => :waited)";
    return claim(
        worker, room, FITS_ALONE + overdue + IN_TURN, "true", Map.of("waited", waitedSeconds));
  }

  /**
   * Takes the first task of a choice, provided that it meets a condition. This waits for no fsync:
   * if a crash undoes a claim the task is queued again, and only one attempt can ever delete it.
   */
  private Optional<Claim> claim(
      String worker, Room room, String choice, String provided, Map<String, ?> parameters) {
    return jdbc.sql(
            """
            with head as (
              select task_name, task_instance from scheduled_tasks
              where not picked and %s limit 1 for update skip locked),
            claimed as (
              update scheduled_tasks t
              set picked = true, picked_by = :worker, last_heartbeat = now(), version = version + 1
              from head
              where (t.task_name, t.task_instance) = (head.task_name, head.task_instance) and %s
              returning t.*),
            started as (
              update inversions set status = 'running', phase = 'reading', started_at = now()
              where id = (select inversion_id from claimed where artifact = :result))
            select *, extract(epoch from now() - execution_time) as waited,
              (select count(*) from (select from scheduled_tasks where not picked limit 2) w) < 2 as last,
              set_config('synchronous_commit', 'off', true)
            from claimed
            """
                .formatted(choice, provided))
        .params(parameters)
        .param("worker", worker)
        .param("result", Task.RESULT)
        .param("freeTotal", room.free().total())
        .param("freeHeap", room.free().heap())
        .param("wholeTotal", room.whole().total())
        .param("wholeHeap", room.whole().heap())
        .param("idle", room.idle())
        .query(TaskQueue::claim)
        .optional();
  }

  /** The claim that an attempt holds, locked until the transaction ends; empty if it is lost. */
  public Optional<Claim> lock(String id, long token) {
    return held(
            "select *, 0 as waited, false as last from scheduled_tasks" + HELD + " for update",
            id,
            token)
        .query(TaskQueue::claim)
        .optional();
  }

  public boolean isHeld(Claim claim) {
    return held("select exists (select from scheduled_tasks" + HELD + ")", claim)
        .query(Boolean.class)
        .single();
  }

  /** Ends a task. Only if this returns true may the same transaction store its outcome. */
  public boolean finish(Claim claim) {
    return changes("delete from scheduled_tasks", claim, Event.ENDED);
  }

  /** Lets another worker take a task, in its old turn. Returns false if the claim is lost. */
  public boolean handBack(Claim claim, Setback why) {
    String update =
        "update scheduled_tasks set picked = false, picked_by = null, last_heartbeat = null,"
            + " version = version + 1"
            + switch (why) {
              case INTERRUPTED -> "";
              case OUTLASTED_TRIAL -> ", trials = trials + 1";
              case WORKER_DIED ->
                  ", consecutive_failures = consecutive_failures + 1, last_failure = now()";
            };
    return changes(update, claim, Event.QUEUED);
  }

  private boolean changes(String statement, Claim claim, Event event) {
    return !held(statement + HELD + event.forEachRow(), claim).query().singleColumn().isEmpty();
  }

  /** Removes an inversion's tasks, and tells the workers that hold them to stop. */
  public void withdraw(UUID inversion) {
    jdbc.sql("delete from scheduled_tasks where inversion_id = ?").param(inversion).update();
    notifications.send(Event.WITHDRAWN, inversion);
  }

  public boolean contains(UUID inversion, String artifact) {
    return jdbc.sql(
            "select exists (select from scheduled_tasks where inversion_id = ? and artifact = ?)")
        .params(List.of(inversion, artifact))
        .query(Boolean.class)
        .single();
  }

  public int lengthFor(String owner) {
    return jdbc.sql("select count(*) from scheduled_tasks where owner = ?")
        .param(owner)
        .query(Integer.class)
        .single();
  }

  public int count(boolean running) {
    return jdbc.sql("select count(*) from scheduled_tasks where picked = ?")
        .param(running)
        .query(Integer.class)
        .single();
  }

  private JdbcClient.StatementSpec held(String sql, Claim claim) {
    return held(sql, claim.id(), claim.token());
  }

  private JdbcClient.StatementSpec held(String sql, String id, long token) {
    return jdbc.sql(sql).param("id", id).param("token", token);
  }

  private static Claim claim(ResultSet row, int number) throws SQLException {
    Task task =
        new Task(
            row.getObject("inversion_id", UUID.class),
            row.getString("artifact"),
            row.getString("owner"),
            new Memory(row.getLong("memory_bytes"), row.getLong("heap_bytes")),
            row.getDouble("operations"));
    return new Claim(
        row.getString("task_instance"),
        task,
        row.getLong("version"),
        row.getInt("consecutive_failures"),
        row.getInt("trials"),
        row.getDouble("waited"),
        row.getBoolean("last"));
  }
}
