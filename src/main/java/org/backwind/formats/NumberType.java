package org.backwind.formats;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The binary forms of a number. */
enum NumberType {
  BOOLEAN('b', 1),
  INT8('i', 1),
  INT16('i', 2),
  INT32('i', 4),
  INT64('i', 8),
  UINT8('u', 1),
  UINT16('u', 2),
  UINT32('u', 4),
  UINT64('u', 8),
  FLOAT16('f', 2),
  FLOAT32('f', 4),
  FLOAT64('f', 8);

  /** NumPy's letter for the family. */
  final char kind;

  final int bytes;

  NumberType(char kind, int bytes) {
    this.kind = kind;
    this.bytes = bytes;
  }

  static @Nullable NumberType of(char kind, int bytes) {
    return Arrays.stream(values())
        .filter(type -> type.kind == kind && type.bytes == bytes)
        .findFirst()
        .orElse(null);
  }

  /** Decodes the first {@code count} values of a buffer whose position is 0. */
  void decode(ByteBuffer from, int count, double[] into, int at) {
    switch (this) {
      case FLOAT64 -> from.asDoubleBuffer().get(into, at, count);
      case FLOAT32 -> {
        float[] floats = new float[Math.min(count, 2048)];
        var view = from.asFloatBuffer();
        for (int done = 0; done < count; done += floats.length) {
          int length = Math.min(floats.length, count - done);
          view.get(floats, 0, length);
          for (int i = 0; i < length; i++) {
            into[at + done + i] = floats[i];
          }
        }
      }
      default -> {
        for (int i = 0; i < count; i++) {
          into[at + i] = get(from, i * bytes);
        }
      }
    }
  }

  double get(ByteBuffer from, int offset) {
    return switch (this) {
      case BOOLEAN -> from.get(offset) == 0 ? 0 : 1;
      case INT8 -> from.get(offset);
      case INT16 -> from.getShort(offset);
      case INT32 -> from.getInt(offset);
      case INT64 -> (double) from.getLong(offset);
      case UINT8 -> Byte.toUnsignedInt(from.get(offset));
      case UINT16 -> Short.toUnsignedInt(from.getShort(offset));
      case UINT32 -> (double) Integer.toUnsignedLong(from.getInt(offset));
      case UINT64 -> (double) from.getLong(offset) + (from.getLong(offset) < 0 ? 0x1p64 : 0);
      case FLOAT16 -> half(from.getShort(offset));
      case FLOAT32 -> from.getFloat(offset);
      case FLOAT64 -> from.getDouble(offset);
    };
  }

  /** IEEE 754 binary16: a sign, five bits of exponent with bias 15, ten of fraction. */
  private static double half(short bits) {
    int exponent = (bits >> 10) & 0x1f;
    double fraction = (bits & 0x3ff) / 1024.0;
    double magnitude =
        switch (exponent) {
          case 0 -> Math.scalb(fraction, -14);
          case 31 -> fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN;
          default -> Math.scalb(1 + fraction, exponent - 15);
        };
    return bits < 0 ? -magnitude : magnitude;
  }
}
