package org.backwind.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.backwind.database.Address;
import org.backwind.database.BackupCommand;
import org.backwind.database.EmbeddedDatabase;
import org.backwind.service.Client.Reply;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The service as it starts with no settings: a process with its own database and no tokens. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "needs POSIX signals")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class EmbeddedDatabaseTest {
  private final Path dataDir = Databases.folder();
  private Node node;
  private Client client;
  private String job;
  private String result;

  @BeforeAll
  void solveAJob() throws IOException {
    start();
    job = client.solve(Jobs.withFile("H.npy"), Map.of("H.npy", Jobs.sensitivity()));
    result = client.get(job + "/result").text();
  }

  private void start() throws IOException {
    node = Node.start(dataDir, List.of());
    client = node.client();
  }

  @AfterAll
  void stop() throws IOException {
    node.close();
    assertThat(dataDir.resolve("postgres/data/postmaster.pid")).doesNotExist();
  }

  private String postmaster(int line) throws IOException {
    return Files.readAllLines(dataDir.resolve("postgres/data/postmaster.pid")).get(line);
  }

  @Test
  void isDurableAndPrivate() throws IOException {
    String url = "jdbc:postgresql://127.0.0.1:" + postmaster(3) + "/postgres";
    String password = Files.readString(dataDir.resolve("postgres/password"));
    JdbcClient jdbc = Databases.jdbc(new Address(url, "postgres", password));
    Map.of("fsync", "on", "synchronous_commit", "on", "unix_socket_directories", "")
        .forEach(
            (key, value) ->
                assertThat(jdbc.sql("show " + key).query(String.class).single()).isEqualTo(value));
    assertThatThrownBy(
            () -> Databases.jdbc(new Address(url, "postgres", "guess")).sql("select").update())
        .hasStackTraceContaining("password authentication failed");
    assertThatThrownBy(() -> EmbeddedDatabase.start(dataDir))
        .hasMessageContaining("Another Backwind");
  }

  @Test
  void reopensWithEverythingAfterTheServiceIsKilled() throws IOException {
    String accepted = Client.pathOf(client.submit(Jobs.sampled(20_000)));
    node.kill();
    start();
    assertThat(client.get(job + "/result").text()).isEqualTo(result);
    assertThat(client.ended(accepted).path("status").asString()).isEqualTo("succeeded");
  }

  @Test
  void answers503WhilePostgresIsAwayAndThenRecovers() throws Exception {
    // Moving the control file keeps the server from restarting until it is put back.
    Path control = dataDir.resolve("postgres/data/global/pg_control");
    Path aside = dataDir.resolve("pg_control");
    long pid = Long.parseLong(postmaster(0));
    Files.move(control, aside);
    try {
      Node.signal(pid, "QUIT");
      await().until(() -> client.get(job).status() != 200);
      Reply refused = client.submit(Jobs.EXACT).expect(503);
      assertThat(refused.headers().firstValue("Retry-After")).isPresent();
      client.get("/actuator/health/liveness").expect(200);
    } finally {
      Files.move(aside, control);
    }
    await()
        .atMost(Client.PATIENCE)
        .until(() -> client.get("/actuator/health/readiness").status() == 200);
    client.solve(Jobs.EXACT);
    assertThat(client.get(job + "/result").text()).isEqualTo(result);
  }

  @Test
  void aBackupOfTheRunningServiceRestoresElsewhere() {
    String backup = Databases.folder().resolve("backup.zip").toString();
    assertThat(BackupCommand.run("backup", backup, "--backwind.data-dir=" + dataDir)).isZero();
    Address elsewhere = Databases.create();
    List<String> restore = new ArrayList<>(List.of("restore", backup));
    restore.addAll(Databases.settings(elsewhere));
    assertThat(BackupCommand.run(restore.toArray(String[]::new))).isZero();
    assertThat(BackupCommand.run(restore.toArray(String[]::new))).as("over existing jobs").isOne();

    try (Service restored = Service.start(elsewhere, "--backwind.retention=1h")) {
      Client other = restored.anonymous();
      assertThat(other.get(job + "/result").text()).isEqualTo(result);
      String rerun = other.solve(other.get(job + "/job").text());
      assertThat(other.get("/v1/inversions").json().at("/items/0/id").asString())
          .isEqualTo(Client.idOf(rerun));

      Databases.jdbc(elsewhere)
          .sql("update inversions set finished_at = now() - interval '2 hours' where id = ?::uuid")
          .param(Client.idOf(job))
          .update();
      await().atMost(Client.PATIENCE).until(() -> other.get(job).status() == 404);
      other.get(rerun + "/arrays/covariance").expect(200);
    }
  }

  @Test
  void withoutTokensAPageElsewhereCannotDriveIt() throws IOException {
    client.with("Origin", "http://elsewhere.example").submit(Jobs.EXACT).expect(403);
    client.with("Origin", "http://127.0.0.1:1").submit(Jobs.EXACT).expect(403);
    client.with("Origin", "null").submit(Jobs.EXACT).expect(403);
    client.with("Origin", "http://127.0.0.1:" + client.port()).get(job).expect(200);
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), client.port())) {
      String request = "GET " + job + " HTTP/1.0\r\nHost: localhost.elsewhere.example\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 403");
    }
  }
}
