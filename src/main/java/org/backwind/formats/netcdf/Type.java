package org.backwind.formats.netcdf;

import java.nio.ByteBuffer;

/** How a variable's values are stored. */
public enum Type {
  DOUBLE(8),
  FLOAT(4),
  INT(4),
  /** A byte that xarray reads as a boolean. */
  BOOLEAN(1),
  /** UTF-8 of any length; the variable holds references into the global heap. */
  STRING(16);

  final int bytes;

  Type(int bytes) {
    this.bytes = bytes;
  }

  /** The Datatype message: version and class, three bytes of flags, size, then properties. */
  Fields datatype() {
    return switch (this) {
      case DOUBLE -> floatingPoint(11, 52);
      case FLOAT -> floatingPoint(8, 23);
      case INT, BOOLEAN -> integer(bytes, true);
      case STRING -> new Fields().u8(0x19, 1, 1, 0).u32(bytes).and(integer(1, false));
    };
  }

  private Fields floatingPoint(int exponentBits, int mantissaBits) {
    return new Fields()
        .u8(0x11, 0x20, 8 * bytes - 1, 0)
        .u32(bytes)
        .u16(0)
        .u16(8 * bytes)
        .u8(mantissaBits, exponentBits, 0, mantissaBits)
        .u32((1 << (exponentBits - 1)) - 1);
  }

  private static Fields integer(int bytes, boolean signed) {
    return new Fields().u8(0x10, signed ? 8 : 0, 0, 0).u32(bytes).u16(0).u16(8 * bytes);
  }

  void put(double value, ByteBuffer into) {
    switch (this) {
      case DOUBLE -> into.putDouble(value);
      case FLOAT -> into.putFloat((float) value);
      case INT -> into.putInt((int) value);
      case BOOLEAN -> into.put((byte) value);
      case STRING -> throw new IllegalStateException("Strings are kept in the global heap.");
    }
  }
}
