package org.backwind.formats;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.LocalDateTime;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.backwind.arrays.DataArray;

/** Writes named arrays as .npz. Equal arrays give equal bytes. */
public final class NpzWriter {
  private static final LocalDateTime TIMESTAMP = LocalDateTime.of(2000, 1, 1, 0, 0);

  private NpzWriter() {}

  /** Leaves the stream open. */
  public static void write(Map<String, ? extends DataArray> arrays, OutputStream out)
      throws IOException {
    try (var zip =
        new ZipOutputStream(new BufferedOutputStream(CloseShieldOutputStream.wrap(out), 1 << 16))) {
      // Computed doubles hardly shrink, and deflating them takes longer than most solves.
      zip.setLevel(Deflater.NO_COMPRESSION);
      for (var array : arrays.entrySet()) {
        var member = new ZipEntry(array.getKey() + ".npy");
        member.setTimeLocal(TIMESTAMP);
        zip.putNextEntry(member);
        NpyWriter.write(array.getValue(), zip);
      }
    }
  }
}
