package org.backwind.service;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.backwind.Backwind;
import org.backwind.database.Address;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The service, running in the tests' own JVM on a database of its own. */
record Service(ConfigurableApplicationContext context, Address database, Path dataDir)
    implements AutoCloseable {
  static final List<String> OWNERS = List.of("alice", "bob", "hoarder", "queuer", "lister");

  private static final class Shared {
    static final Service INSTANCE =
        start(
            Databases.create(),
            "--backwind.tokens="
                + String.join(",", OWNERS.stream().map(o -> o + ":" + token(o)).toList()),
            "--backwind.workers=1",
            "--backwind.memory=1GB",
            "--backwind.limits.upload-size=16MB",
            "--backwind.limits.inflated-size=64MB",
            "--backwind.limits.json-size=1MB",
            "--backwind.limits.array-size=100MB",
            "--backwind.limits.storage=60MB",
            "--backwind.limits.queue-length=4");
  }

  /** One with tokens and small limits, which tests share. */
  static Service shared() {
    return Shared.INSTANCE;
  }

  static Service start(Address database, String... settings) {
    Path dataDir = Databases.folder();
    List<String> all = new ArrayList<>(Databases.settings(database));
    all.addAll(
        List.of(
            "--server.port=0",
            "--backwind.data-dir=" + dataDir,
            "--backwind.warm-up=false",
            "--logging.level.root=warn"));
    all.addAll(List.of(settings));
    return new Service(
        SpringApplication.run(Backwind.class, all.toArray(String[]::new)), database, dataDir);
  }

  static String token(String owner) {
    return "secret-of-" + owner;
  }

  Client anonymous() {
    return new Client(port());
  }

  int port() {
    return context.getEnvironment().getRequiredProperty("local.server.port", int.class);
  }

  Client as(String owner) {
    return anonymous().with("Authorization", "Bearer " + token(owner));
  }

  long count(String from) {
    return context
        .getBean(JdbcClient.class)
        .sql("select count(*) from " + from)
        .query(Long.class)
        .single();
  }

  @Override
  public void close() {
    context.close();
  }
}
