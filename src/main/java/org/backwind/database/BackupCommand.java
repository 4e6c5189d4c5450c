package org.backwind.database;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.backwind.node.Resources;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;

/** {@code backup FILE} and {@code restore FILE}, on the database that the settings name. */
public final class BackupCommand {
  private static final Logger LOG = LoggerFactory.getLogger(BackupCommand.class);

  private BackupCommand() {}

  /** Returns the exit status. */
  public static int run(String... args) {
    if (args.length < 2 || !List.of("backup", "restore").contains(args[0])) {
      System.err.println(
          "usage: java -jar backwind.jar [backup FILE | restore FILE] [--setting=…]");
      return 2;
    }
    boolean restoring = args[0].equals("restore");
    Path file = Path.of(args[1]);
    // A context with no beans, which reads the settings just as the service does.
    try (ConfigurableApplicationContext context =
            new SpringApplicationBuilder(BackupCommand.class)
                .web(WebApplicationType.NONE)
                .logStartupInfo(false)
                .run(args);
        Resources scope = new Resources()) {
      Backup backup = new Backup(address(context.getEnvironment(), restoring, scope));
      if (restoring) {
        backup.restore(file);
      } else {
        backup.write(file);
      }
      LOG.info("{} {}", restoring ? "Restored" : "Wrote", file);
      return 0;
    } catch (IOException | SQLException e) {
      LOG.error("The {} failed: {}", args[0], e.toString());
      return 1;
    }
  }

  private static Address address(Environment settings, boolean mayCreate, Resources scope)
      throws IOException {
    if (!EmbeddedConfiguration.isWanted(settings)) {
      return new Address(
          settings.getRequiredProperty("spring.datasource.url"),
          settings.getProperty("spring.datasource.username", ""),
          settings.getProperty("spring.datasource.password", ""));
    }
    Path dataDir = Path.of(settings.getRequiredProperty("backwind.data-dir"));
    Path home = dataDir.resolve("postgres");
    if (Files.exists(home)) {
      Optional<Address> running = new Cluster(home.toRealPath()).runningAddress();
      if (running.isPresent()) {
        return running.get();
      }
    } else if (!mayCreate) {
      throw new IOException("There is no database in " + dataDir);
    }
    return scope.add(EmbeddedDatabase.start(dataDir)).address();
  }
}
