package org.backwind.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import org.backwind.linalg.MatrixSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Opens files in a test's own folder, and closes them after it. */
public abstract class Samples {
  @TempDir protected Path folder;
  private final List<ArrayFile> opened = new ArrayList<>();

  /** One of the files that resources/formats/make.py wrote. */
  static byte[] bytesOf(String name) {
    try (InputStream in = Samples.class.getResourceAsStream("/formats/" + name)) {
      return Objects.requireNonNull(in).readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  ArrayFile sample(String name) {
    return open(bytesOf(name));
  }

  ArrayFile text(String content) {
    return open(content.getBytes(UTF_8));
  }

  protected ArrayFile open(byte[] content) {
    return open(content, FormatLimits.DEFAULT);
  }

  ArrayFile open(byte[] content, FormatLimits limits) {
    try {
      String hash = UUID.nameUUIDFromBytes(content).toString();
      Path path = Files.write(Files.createTempFile(folder, "", ""), content);
      opened.add(ArrayFile.open(path, "data", hash, folder.resolve("scratch"), limits));
      return opened.get(opened.size() - 1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @AfterEach
  void closeFiles() {
    opened.forEach(ArrayFile::close);
    opened.clear();
  }

  static double[] count(int length) {
    return IntStream.range(0, length).asDoubleStream().toArray();
  }

  static double[] whole(MatrixSource matrix) {
    double[] values = new double[matrix.rows() * matrix.columns()];
    matrix.read(0, matrix.rows(), values);
    return values;
  }
}
