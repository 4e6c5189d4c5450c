package org.backwind.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.backwind.arrays.NumberArray;
import org.backwind.service.Client.Reply;
import org.junit.jupiter.api.Test;

/** Against the small limits of {@link Service#shared}. */
class LimitsTest {
  private final Service service = Service.shared();
  private final Client alice = service.as("alice");

  @Test
  void anUploadPastTheLimitIs413() {
    assertThat(alice.upload("H.npy", new byte[17 << 20]).expect(413).text()).contains("16.0 MB");
  }

  @Test
  void aSmallFileThatInflatesPastTheLimitIs413() throws IOException {
    ByteArrayOutputStream npz = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(npz)) {
      zip.putNextEntry(new ZipEntry("H.npy"));
      zip.write(Jobs.npy(new NumberArray(new double[9_000_000], 9000, 1000)));
    }
    alice.upload("H.npz", npz.toByteArray()).expect(413);
  }

  @Test
  void jsonPastALimitIs413() {
    String overlong = Jobs.EXACT + " ".repeat(1 << 20);
    alice.submit(overlong).expect(413);
    alice.submit(overlong, Map.of("H.npy", Jobs.sensitivity())).expect(413);
    alice.submit("[".repeat(100_000)).expect(413);
  }

  @Test
  void aJobThatCanNeverFitIsRefusedWithItsEstimate() {
    String job = Jobs.sampled(10_000_000);
    assertThat(alice.submit(job).expect(413).text()).containsPattern("needs about .* GB.*1.0 GB");
  }

  @Test
  void anArrayPastTheLimitIs413() {
    String path = alice.solve(Jobs.wide(5000));
    assertThat(alice.get(path + "/arrays/covariance?format=npy").expect(413).text())
        .contains("190.7 MB", "100.0 MB");
    alice.delete(path).expect(204);
  }

  @Test
  void aFullQueueIs429ForItsOwnerAlone() {
    Client queuer = service.as("queuer");
    List<String> jobs =
        Stream.generate(() -> Client.pathOf(queuer.submit(Jobs.ENDLESS))).limit(4).toList();
    try {
      Reply refused = queuer.submit(Jobs.EXACT).expect(429);
      assertThat(refused.headers().firstValue("Retry-After")).isPresent();
      alice.solve(Jobs.EXACT);
    } finally {
      jobs.forEach(queuer::delete);
    }
    queuer.solve(Jobs.EXACT);
  }

  @Test
  void storageIsBoundedForEachOwnerUntilTheyDeleteSomething() {
    Client hoarder = service.as("hoarder");
    List<String> ids = new ArrayList<>();
    for (int seed = 0; seed < 6; seed++) {
      ids.add(hoarder.upload("H.npy", FilesTest.large(seed)).expect(201).id());
    }
    hoarder.upload("H.npy", FilesTest.large(6)).expect(413);
    hoarder.delete("/v1/files/" + ids.get(0)).expect(204);
    hoarder.upload("H.npy", FilesTest.large(6)).expect(201);
  }
}
