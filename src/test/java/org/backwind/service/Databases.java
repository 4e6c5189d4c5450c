package org.backwind.service;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.backwind.database.Address;
import org.backwind.database.EmbeddedDatabase;
import org.backwind.node.Resources;
import org.backwind.node.Scratch;
import org.springframework.boot.SpringApplication;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** One real Postgres for all tests: in Docker where an engine answers, else the embedded one. */
final class Databases {
  private static final Resources UNTIL_EXIT = new Resources();
  private static final Address SERVER = start();

  private Databases() {}

  /** A new, empty database. */
  static Address create() {
    String name = "test_" + UUID.randomUUID().toString().replace("-", "");
    jdbc(SERVER).sql("create database " + name).update();
    String url = SERVER.url().replaceFirst("/postgres(\\?.*)?$", "/" + name);
    return new Address(url, SERVER.user(), SERVER.password());
  }

  static JdbcClient jdbc(Address address) {
    return JdbcClient.create(
        new DriverManagerDataSource(address.url(), address.user(), address.password()));
  }

  static List<String> settings(Address address) {
    return List.of(
        "--spring.datasource.url=" + address.url(),
        "--spring.datasource.username=" + address.user(),
        "--spring.datasource.password=" + address.password());
  }

  /** A folder that is removed when the tests end. */
  static Path folder() {
    try {
      return UNTIL_EXIT.add(new Scratch(Files.createTempDirectory("backwind-test"))).path();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Address start() {
    // These handlers run after every service in this JVM has stopped.
    SpringApplication.getShutdownHandlers().add(UNTIL_EXIT::close);
    if (DockerClientFactory.instance().isDockerAvailable()) {
      PostgreSQLContainer container = UNTIL_EXIT.add(new PostgreSQLContainer("postgres:18"));
      container.withDatabaseName("postgres").start();
      return new Address(container.getJdbcUrl(), container.getUsername(), container.getPassword());
    }
    try {
      return UNTIL_EXIT.add(EmbeddedDatabase.start(folder())).address();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
