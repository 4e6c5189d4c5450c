package org.backwind.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.zonky.test.db.postgres.util.LinuxUtils;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** The folder of an embedded Postgres: its programs, data, password and log. */
record Cluster(Path home) {
  private static final String USER = "postgres";
  private static final String ACCESS_RULE = "host all all 127.0.0.1/32 scram-sha-256\n";

  Path data() {
    return home.resolve("data");
  }

  Path programs() {
    return home.resolve("programs");
  }

  Path log() {
    return home.resolve("postgres.log");
  }

  Path lockFile() {
    return home.resolve("lock");
  }

  Address address(int port) throws IOException {
    return new Address("jdbc:postgresql://127.0.0.1:" + port + "/postgres", USER, password());
  }

  /** The address of the server that some process runs from this folder, if one does. */
  Optional<Address> runningAddress() throws IOException {
    return postmaster().isEmpty()
        ? Optional.empty()
        : Optional.of(address(Integer.parseInt(pidFile().get(3))));
  }

  /** Generated on first use. Deleting its file makes the next start set a new one. */
  String password() throws IOException {
    Path file = home.resolve("password");
    if (Files.notExists(file) || Files.size(file) == 0) {
      Files.deleteIfExists(passwordIsSet());
      Files.writeString(
          file, UUID.randomUUID().toString(), StandardOpenOption.CREATE, StandardOpenOption.SYNC);
    }
    return Files.readString(file).strip();
  }

  /** Done in single-user mode, so that the server never listens without a password. */
  void requirePassword() throws IOException {
    Files.writeString(data().resolve("pg_hba.conf"), ACCESS_RULE);
    if (Files.notExists(passwordIsSet())) {
      String statement = "alter role %s password '%s'\n".formatted(USER, password());
      run(statement, "postgres", "--single", "-D", data().toString(), "postgres");
      Files.createFile(passwordIsSet());
    }
  }

  /** The server's first process, if it is alive and is this folder's and no other's. */
  Optional<ProcessHandle> postmaster() throws IOException {
    return pidFile().stream()
        .limit(1)
        .filter(line -> line.matches("\\d{1,10}"))
        .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
        .filter(p -> p.info().command().filter(c -> Path.of(c).startsWith(programs())).isPresent())
        .findFirst();
  }

  /** Clears up after a killed owner. The caller holds {@link #lockFile}, so no owner is alive. */
  void stopOrphan() throws IOException {
    if (postmaster().isPresent()) {
      run("", "pg_ctl", "stop", "-D", data().toString(), "-m", "fast", "-t", "120");
    }
    // After a reboot the file may name an unrelated process, which would stop Postgres starting.
    Files.deleteIfExists(data().resolve("postmaster.pid"));
  }

  /** Starts the server with the options of its last start. */
  void start() throws IOException {
    run("", "pg_ctl", "restart", "-D", data().toString(), "-t", "120");
  }

  private Path passwordIsSet() {
    return data().resolve("password-is-set");
  }

  private List<String> pidFile() throws IOException {
    try {
      return Files.readAllLines(data().resolve("postmaster.pid"));
    } catch (NoSuchFileException notRunning) {
      return List.of();
    }
  }

  private void run(String input, String program, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    if (LinuxUtils.isUnshareAvailable()) {
      // Postgres refuses to run as root.
      command.addAll(List.of("unshare", "-U"));
    }
    try (Stream<Path> versions = Files.list(programs())) {
      Path newest =
          versions.max(Comparator.comparingLong(v -> v.toFile().lastModified())).orElseThrow();
      command.add(newest.resolve("bin").resolve(program).toString());
    }
    command.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()))
            .start();
    try {
      try (OutputStream in = process.getOutputStream()) {
        in.write(input.getBytes(UTF_8));
      }
      if (process.waitFor() != 0) {
        throw new IOException(program + " ended with status " + process.exitValue());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException(program);
    }
  }
}
