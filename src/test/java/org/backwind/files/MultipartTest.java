package org.backwind.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class MultipartTest {
  /** What a delimiter is made of, so that near misses are common. */
  private static final List<String> PIECES =
      List.of("\r\n", "\r", "-", "--", "\r\n--edg", "-edge", "\0\u00ff", "y".repeat(997));

  private final SplittableRandom random = new SplittableRandom(1);

  private static String body(List<String> contents) {
    StringBuilder body = new StringBuilder();
    for (String content : contents) {
      body.append("--edge\r\ncontent-disposition: form-data; name=file\r\nX: y\r\n\r\n");
      body.append(content).append("\r\n");
    }
    return body + "--edge--";
  }

  private List<String> read(String body, int mostAtOnce) throws IOException {
    InputStream packets =
        new ByteArrayInputStream(body.getBytes(ISO_8859_1)) {
          @Override
          public synchronized int read(byte[] into, int offset, int length) {
            return super.read(into, offset, Math.min(length, 1 + random.nextInt(mostAtOnce)));
          }
        };
    Multipart parts = new Multipart(packets, "edge");
    List<String> contents = new ArrayList<>();
    for (Multipart.Part part; (part = parts.next()) != null; ) {
      contents.add(new String(part.content().readAllBytes(), ISO_8859_1));
    }
    return contents;
  }

  private String content(int pieces) {
    StringBuilder content = new StringBuilder();
    random.ints(pieces, 0, PIECES.size()).forEach(i -> content.append(PIECES.get(i)));
    return content.toString().replace("\r\n--edge", "\r\n--edgy");
  }

  @Test
  void partsComeBackWholeHoweverTheyArrive() throws IOException {
    for (int round = 0; round < 200; round++) {
      List<String> contents =
          random.ints(round % 4, 0, 12).mapToObj(k -> content((1 << k) - 1)).toList();
      String preamble = round % 3 == 0 ? "Ignore this.\r\n" : "";
      assertThat(read(preamble + body(contents), 1 << (round % 19))).isEqualTo(contents);
    }
  }

  @Test
  void aBodyCutAnywhereIsRefused() {
    String body = body(List.of("one", "", "three"));
    for (int length = 0; length < body.length(); length++) {
      String cut = body.substring(0, length);
      assertThatThrownBy(() -> read(cut, 7)).isInstanceOf(EOFException.class);
    }
  }

  @Test
  void damageGivesPartsOrARefusal() {
    String body = body(List.of("one", "", "three"));
    int refused = 0;
    for (int round = 0; round < 3000; round++) {
      int at = random.nextInt(body.length());
      String extra = round % 2 == 0 ? content(2) : "\";=*'%\\".substring(random.nextInt(7));
      try {
        assertThat(read(body.substring(0, at) + extra + body.substring(at + 1), 50))
            .hasSizeLessThan(4);
      } catch (IOException | IllegalArgumentException refusal) {
        refused++;
      }
    }
    assertThat(refused).isPositive();
  }

  @Test
  void endlessHeadersAreRefused() {
    assertThatThrownBy(() -> read(body(List.of("")).replace("X: y", "y".repeat(9000)), 100))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void aFileNameKeepsItsCharacters() throws IOException {
    String body =
        body(List.of("")).replace("name=file", "name=\"file\"; filename=\"CH₄; \\\"é\\\".csv\"");
    assertThat(new Multipart(new ByteArrayInputStream(body.getBytes(UTF_8)), "edge").next())
        .extracting(part -> part.disposition().getFilename())
        .isEqualTo("CH₄; \"é\".csv");
  }
}
