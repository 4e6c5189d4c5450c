package org.backwind.formats;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.commons.io.function.Uncheck;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.RowBlocks;

/** Writes the numbers of a matrix in little-endian binary, without holding all of them. */
public final class BlockWriter {
  /** Appends one number to a buffer. */
  @FunctionalInterface
  public interface Encoder {
    void put(double value, ByteBuffer into);
  }

  private BlockWriter() {}

  /**
   * Leaves the stream open.
   *
   * @param width the bytes that the encoder gives each number
   */
  public static void write(MatrixSource matrix, int width, Encoder encoder, OutputStream out)
      throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(width << 12).order(ByteOrder.LITTLE_ENDIAN);
    try {
      RowBlocks.inOrder(
          matrix,
          0,
          matrix.rows(),
          (firstRow, rowCount, values) -> {
            for (int i = 0; i < rowCount * matrix.columns(); i++) {
              encoder.put(values[i], buffer);
              if (!buffer.hasRemaining()) {
                Uncheck.run(() -> out.write(buffer.clear().array()));
              }
            }
          });
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    out.write(buffer.array(), 0, buffer.position());
  }
}
