package org.backwind.formats.netcdf;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jhdf.checksum.ChecksumUtils;
import java.io.ByteArrayOutputStream;

/** The little-endian fields of an HDF5 structure, end to end. */
final class Fields {
  static final long UNDEFINED_ADDRESS = -1;

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  /** One byte for each value. */
  Fields u8(int... values) {
    for (int value : values) {
      bytes.write(value);
    }
    return this;
  }

  Fields u16(int value) {
    return u8(value, value >>> 8);
  }

  Fields u32(int value) {
    return u16(value).u16(value >>> 16);
  }

  Fields u64(long value) {
    return u32((int) value).u32((int) (value >>> 32));
  }

  Fields text(String text) {
    return bytes(text.getBytes(UTF_8));
  }

  Fields bytes(byte[] more) {
    bytes.writeBytes(more);
    return this;
  }

  Fields and(Fields more) {
    return bytes(more.toBytes());
  }

  Fields zerosUpTo(int size) {
    return bytes(new byte[size - size()]);
  }

  /** Appends Jenkins's lookup3 hash of the fields so far. */
  Fields checksum() {
    return u32(ChecksumUtils.checksum(toBytes()));
  }

  int size() {
    return bytes.size();
  }

  byte[] toBytes() {
    return bytes.toByteArray();
  }
}
