package org.backwind.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchIOException;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.backwind.database.Blobs;
import org.backwind.database.Transfer;
import org.backwind.database.Trouble;
import org.backwind.node.Resources;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.simple.JdbcClient;

class TransferTest {
  private static final String CHUNKS =
      "blob_chunks where blob_id in (select id from blobs where owner = 'unlucky')";

  /** As when the database crashes and restarts during a slow upload. */
  @ParameterizedTest
  @ValueSource(strings = {CHUNKS + " and ordinal = 1", "blobs where owner = 'unlucky'"})
  void aFileThatLostRowsIsNotStored(String lost, @TempDir Path folder) throws IOException {
    Service service = Service.shared();
    Path file = Files.write(folder.resolve("content"), new byte[3 * Transfer.CHUNK_BYTES]);
    try (Resources scope = new Resources()) {
      Transfer transfer = service.context().getBean(Blobs.class).transfer("unlucky", file, scope);
      await()
          .until(
              () -> {
                transfer.advance(2L * Transfer.CHUNK_BYTES);
                return service.count(CHUNKS) == 2;
              });
      JdbcClient jdbc = service.context().getBean(JdbcClient.class);
      jdbc.sql("delete from " + lost).update();

      assertThat(Trouble.behind(catchIOException(transfer::finish)))
          .contains(Trouble.DATABASE_AWAY);
    }
    assertThat(service.count("blobs where owner = 'unlucky'")).isZero();
  }
}
