package org.backwind.formats;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.backwind.arrays.DataArray;

/** Reads a zip of NumPy arrays. Stored members are read in place; deflated ones are unpacked. */
final class NpzReader {
  private static final String SUFFIX = ".npy";

  /** A larger archive may well hold gigabytes that no job will name. */
  private static final long MOST_KEPT_BY_CHECKS = 1L << 30;

  private final Source source;
  private final ZipArchiveEntry member;
  private final String name;
  private final Bytes unpacked;

  private NpzReader(Source source, ZipArchiveEntry member, int index) {
    this.source = source;
    this.member = member;
    this.name = member.getName().substring(0, member.getName().length() - SUFFIX.length());
    unpacked = source.unpacked(index, member.getSize(), this::copyTo);
  }

  static Contents read(Source source) throws IOException {
    List<ZipArchiveEntry> members = members(source);
    double inflated = members.stream().mapToDouble(ZipEntry::getSize).sum();
    source.limits.checkInflated(source.name, inflated);
    Map<String, DataArray> arrays = new LinkedHashMap<>();
    List<Runnable> checks = new ArrayList<>();
    for (int index = 0; index < members.size(); index++) {
      var reader = new NpzReader(source, members.get(index), index);
      if (arrays.put(reader.name, reader.array()) != null) {
        throw new FormatException(source.name + " holds two arrays named '" + reader.name + "'.");
      }
      checks.add(() -> reader.verify(inflated <= MOST_KEPT_BY_CHECKS));
    }
    if (ScipySparseArray.isIn(arrays)) {
      var sparse = new ScipySparseArray(source, arrays);
      return new Contents(Map.of(Contents.UNNAMED, sparse), sparse, checks);
    }
    return new Contents(arrays, null, checks);
  }

  private static List<ZipArchiveEntry> members(Source source) {
    try (ZipFile zip =
        ZipFile.builder().setSeekableByteChannel(new ZipDirectoryChannel(source)).get()) {
      List<ZipArchiveEntry> members = Collections.list(zip.getEntries());
      members.removeIf(member -> !member.getName().endsWith(SUFFIX));
      if (members.isEmpty()) {
        throw new FormatException(
            source.name
                + " is a zip archive with no NumPy arrays in it. Unpack it, or save a spreadsheet"
                + " as CSV.");
      }
      return members;
    } catch (IOException | IllegalArgumentException e) {
      throw new FormatException(source.name + " is a damaged or incomplete zip archive.", e);
    }
  }

  private DataArray array() throws IOException {
    boolean stored = member.getMethod() == ZipEntry.STORED;
    if ((!stored && member.getMethod() != ZipEntry.DEFLATED)
        || member.getGeneralPurposeBit().usesEncryption()) {
      throw new FormatException(
          source.describe(name)
              + " is encrypted or not deflated. Save it with numpy.savez or savez_compressed.");
    }
    if (member.getDataOffset() < 0
        || member.getCompressedSize() > source.bytes.size() - member.getDataOffset()
        || (stored && member.getSize() != member.getCompressedSize())) {
      throw damaged();
    }
    NpyHeader header;
    try (InputStream in = open()) {
      header = NpyHeader.read(in, source.describe(name));
    }
    Bytes content = stored ? packed() : unpacked;
    return new NpyReader(source, name, header, content, member.getSize()).array();
  }

  private Bytes packed() {
    return source.bytes.from(member.getDataOffset());
  }

  private InputStream open() {
    InputStream in = packed().stream(member.getCompressedSize());
    if (member.getMethod() == ZipEntry.STORED) {
      return in;
    }
    return new InflaterInputStream(in, new Inflater(true), 1 << 16) {
      @Override
      public int read(byte[] into, int offset, int length) {
        try {
          return super.read(into, offset, length);
        } catch (IOException e) {
          throw damaged();
        }
      }

      @Override
      public void close() {
        inf.end();
      }
    };
  }

  /** Stops at the size that the directory states, which is what the limit was checked against. */
  private void copyTo(OutputStream out) throws IOException {
    var crc = new CRC32();
    byte[] buffer = new byte[1 << 18];
    try (InputStream in = open()) {
      for (long left = member.getSize(); left > 0; ) {
        int count = in.read(buffer, 0, (int) Math.min(left, buffer.length));
        if (count < 0) {
          throw damaged();
        }
        crc.update(buffer, 0, count);
        out.write(buffer, 0, count);
        left -= count;
      }
    }
    if (crc.getValue() != member.getCrc()) {
      throw damaged();
    }
  }

  /**
   * Unpacking checks a member too, and if it is kept its first reader need not inflate it again.
   */
  private void verify(boolean keep) {
    if (keep
        && member.getMethod() == ZipEntry.DEFLATED
        && member.getSize() > Source.LARGEST_IN_HEAP) {
      unpacked.read(0, ByteBuffer.allocate(1));
      return;
    }
    try {
      copyTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private FormatException damaged() {
    return new FormatException(
        source.describe(name) + " is damaged: it does not match its size or checksum.");
  }
}
