package org.backwind.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.backwind.arrays.NumberArray;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class FilesTest {
  private final Service service = Service.shared();
  private final Client alice = service.as("alice");

  /** Long enough for ten chunks. */
  static byte[] large(long seed) {
    return Jobs.npy(
        new NumberArray(new SplittableRandom(seed).doubles(1_200_000).toArray(), 1200, 1000));
  }

  @Test
  void aFileComesBackAsItWasSentAndIsStoredOnce() {
    byte[] content = large(1);
    long blobs = service.count("blobs");
    JsonNode file = alice.upload("H.npy", content).expect(201).json();
    assertThat(file.at("/arrays/0/shape").toString()).isEqualTo("[1200,1000]");
    String copy = "/v1/files/" + alice.upload("copy.npy", content).id();
    assertThat(service.count("blobs")).isEqualTo(blobs + 1);
    assertThat(alice.get("/v1/files?sha256=" + file.path("sha256").asString()).json().path("items"))
        .hasSize(2);

    alice.delete("/v1/files/" + file.path("id").asString()).expect(204);
    assertThat(Arrays.mismatch(alice.get(copy + "/content").body(), content)).isEqualTo(-1);
    alice.delete(copy).expect(204);
    assertThat(service.count("blobs")).isEqualTo(blobs);
  }

  @Test
  void aFileThatOnlyBeginsLikeAStoredOneIsStoredWhole() {
    byte[] content = large(3);
    String first = "/v1/files/" + alice.upload("H.npy", content).id();
    content[content.length - Double.BYTES]++;
    String second = "/v1/files/" + alice.upload("H.npy", content).id();
    alice.delete(first).expect(204);

    assertThat(Arrays.mismatch(alice.get(second + "/content").body(), content)).isEqualTo(-1);
    alice.delete(second).expect(204);
  }

  @Test
  void aFileCannotBeDeletedFromUnderAJob() {
    String id = alice.upload("H.npy", Jobs.sensitivity()).id();
    String job = alice.solve(Jobs.withFile(id));
    alice.delete("/v1/files/" + id).expect(409);
    alice.delete(job).expect(204);
    alice.delete("/v1/files/" + id).expect(204);
    alice.submit(Jobs.withFile(id)).expect(422);
  }

  @Test
  void deletingAJobRemovesAllThatCameWithIt() {
    long blobs = service.count("blobs");
    long files = service.count("files");
    byte[] unique = Jobs.npy(new NumberArray(new double[] {1, 1.25}, 2, 1));
    alice.delete(alice.solve(Jobs.withFile("H.npy"), Map.of("H.npy", unique))).expect(204);
    assertThat(service.count("blobs")).isEqualTo(blobs);
    assertThat(service.count("files")).isEqualTo(files);
  }

  @Test
  void brokenUploadsLeaveNothingBehind() throws IOException {
    long blobs = service.count("blobs");
    long onDisk = scratchBytes();
    byte[] content = large(2);
    byte[] body = Client.multipart("", Map.of("H.npy", content));

    alice.upload("H.npy", Arrays.copyOf(content, content.length / 2)).expect(422);
    alice.submit(Jobs.withFile("H.npy"), Map.of("H.npy", content)).expect(422);
    alice.postParts("/v1/files", Arrays.copyOf(body, body.length / 2)).expect(400);
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), alice.port())) {
      String head =
          """
          POST /v1/files HTTP/1.1\r
          Host: localhost\r
          Authorization: Bearer %s\r
          Content-Type: multipart/form-data; boundary=%s\r
          Content-Length: %d\r
          \r
          """
              .formatted(Service.token("alice"), Client.BOUNDARY, body.length);
      socket.getOutputStream().write(head.getBytes(UTF_8));
      socket.getOutputStream().write(body, 0, body.length / 2);
      await().ignoreExceptions().until(() -> scratchBytes() > onDisk);
    }

    await().ignoreExceptions().until(() -> scratchBytes() <= onDisk);
    assertThat(service.count("blobs")).isEqualTo(blobs);
  }

  private long scratchBytes() throws IOException {
    try (Stream<Path> all = Files.walk(service.dataDir())) {
      return all.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
    }
  }
}
