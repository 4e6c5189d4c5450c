package org.backwind.formats;

import io.jhdf.ObjectHeader;
import io.jhdf.filter.ByteShuffleFilter;
import io.jhdf.object.message.FilterPipelineMessage;
import io.jhdf.object.message.FilterPipelineMessage.FilterInfo;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** Undoes the filters that every netCDF-4 library has: zlib, shuffle and Fletcher-32. */
final class Hdf5Filters {
  private static final int DEFLATE = 1;
  private static final int SHUFFLE = 2;
  private static final int FLETCHER32 = 3;
  private static final int CHECKSUM_BYTES = 4;

  private final List<FilterInfo> filters;
  private final String what;

  Hdf5Filters(ObjectHeader header, String what) {
    this.filters =
        header.getMessagesOfType(FilterPipelineMessage.class).stream()
            .flatMap(message -> message.getFilters().stream())
            .toList();
    this.what = what;
  }

  /**
   * @param skipped the filters that the writer left out for this chunk
   */
  byte[] decode(byte[] stored, BitSet skipped, int size) {
    byte[] bytes = stored;
    for (int i = filters.size() - 1; i >= 0; i--) {
      if (!skipped.get(i)) {
        bytes = undo(filters.get(i), bytes, size);
      }
    }
    if (bytes.length != size) {
      throw damaged();
    }
    return bytes;
  }

  private byte[] undo(FilterInfo filter, byte[] bytes, int size) {
    return switch (filter.getId()) {
      case DEFLATE -> inflate(bytes, size + CHECKSUM_BYTES);
      case SHUFFLE -> unshuffle(bytes, filter.getData());
      case FLETCHER32 -> checked(bytes);
      default ->
          throw new FormatException(
              what
                  + " is compressed with HDF5 filter "
                  + filter.getId()
                  + ", which is not read. Save it with zlib or with no compression.");
    };
  }

  private byte[] inflate(byte[] bytes, int most) {
    var inflater = new Inflater();
    try {
      inflater.setInput(bytes);
      byte[] inflated = new byte[most + 1];
      int length = inflater.inflate(inflated);
      if (!inflater.finished()) {
        throw damaged();
      }
      return Arrays.copyOf(inflated, length);
    } catch (DataFormatException e) {
      throw damaged();
    } finally {
      inflater.end();
    }
  }

  private byte[] unshuffle(byte[] bytes, int[] elementBytes) {
    if (elementBytes.length == 0 || elementBytes[0] < 1 || elementBytes[0] > bytes.length) {
      throw damaged();
    }
    return new ByteShuffleFilter().decode(bytes, elementBytes);
  }

  /** Two running sums of big-endian 16-bit words, modulo 65535, follow the data. */
  private byte[] checked(byte[] bytes) {
    int length = bytes.length - CHECKSUM_BYTES;
    if (length < 0) {
      throw damaged();
    }
    int sum = 0;
    int sumOfSums = 0;
    for (int i = 0; i < length; i += 2) {
      int word = (bytes[i] & 0xff) << 8 | (i + 1 < length ? bytes[i + 1] & 0xff : 0);
      sum = (sum + word) % 0xffff;
      sumOfSums = (sumOfSums + sum) % 0xffff;
    }
    int stored = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(length);
    if ((stored & 0xffff) % 0xffff != sum || (stored >>> 16) % 0xffff != sumOfSums) {
      throw damaged();
    }
    return Arrays.copyOf(bytes, length);
  }

  FormatException damaged() {
    return new FormatException(what + " is damaged: a chunk does not match its size or checksum.");
  }
}
