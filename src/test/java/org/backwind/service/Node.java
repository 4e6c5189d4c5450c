package org.backwind.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.backwind.Backwind;

/** The service as a process of its own, which can be killed and paused. */
record Node(Process process, Path logFile) implements AutoCloseable {
  private static final Pattern STARTED = Pattern.compile("Tomcat started on port (\\d+)");

  /** A worker that stops is taken for dead after five of these. */
  static final String HEARTBEAT = "--backwind.heartbeat=500ms";

  /** Returns at once; {@link #client} waits until it serves. */
  static Node start(Path dataDir, List<String> arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-modules=jdk.incubator.vector",
                "-XX:+UseSerialGC",
                "-Xmx2g",
                Backwind.class.getName()));
    command.addAll(arguments);
    command.addAll(
        List.of(
            "--server.port=0",
            "--backwind.data-dir=" + dataDir,
            "--backwind.warm-up=false",
            HEARTBEAT));
    Path log = Files.createTempFile(Databases.folder(), "node", ".log");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    return new Node(builder.start(), log);
  }

  String log() throws IOException {
    return Files.readString(logFile);
  }

  Client client() throws IOException {
    await()
        .atMost(Client.PATIENCE)
        .until(() -> !process.isAlive() || log().contains("Started Backwind"));
    Matcher started = STARTED.matcher(log());
    assertThat(started.find()).as(log()).isTrue();
    return new Client(Integer.parseInt(started.group(1)));
  }

  void signal(String name) throws IOException, InterruptedException {
    signal(process.pid(), name);
  }

  static void signal(long pid, String name) throws IOException, InterruptedException {
    assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid).start().waitFor())
        .isZero();
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** Sends SIGTERM, and waits for the process to end. If it hangs, the failure shows where. */
  @Override
  public void close() throws IOException {
    process.destroy();
    try {
      if (!process.waitFor(Client.PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
        // On SIGQUIT a JVM prints every thread's stack.
        signal("QUIT");
        process.waitFor(5, TimeUnit.SECONDS);
        throw new IOException("The node ignored SIGTERM. Its log:\n" + log());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      kill();
    }
  }
}
