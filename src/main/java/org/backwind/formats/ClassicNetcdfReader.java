package org.backwind.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.backwind.arrays.Shapes;

/**
 * Reads netCDF-3: the classic, 64-bit offset and 64-bit data formats (CDF-1, 2 and 5). The header
 * is lists of dimensions, attributes and variables; the values follow, big-endian and unpacked.
 */
final class ClassicNetcdfReader {
  private static final int MOST_ENTRIES = 100_000;
  private static final int MOST_AXES = 32;
  private static final int CHAR = 2;

  /** By nc_type, which counts from 1. */
  private static final List<NumberType> TYPES =
      List.of(
          NumberType.INT8,
          NumberType.UINT8,
          NumberType.INT16,
          NumberType.INT32,
          NumberType.FLOAT32,
          NumberType.FLOAT64,
          NumberType.UINT8,
          NumberType.UINT16,
          NumberType.UINT32,
          NumberType.INT64,
          NumberType.UINT64);

  /** The record dimension is declared with length 0. */
  private record Dimension(String name, int length) {}

  private record Declaration(
      String name,
      List<Dimension> dimensions,
      Map<String, Object> attributes,
      int type,
      long start) {
    boolean hasRecords() {
      return !dimensions.isEmpty() && dimensions.get(0).length == 0;
    }

    /** The bytes of one record, or of the whole variable if it has none. */
    double slabBytes() {
      int[] slab = dimensions.stream().skip(hasRecords() ? 1 : 0).mapToInt(d -> d.length).toArray();
      return (double) Shapes.size(slab) * TYPES.get(type - 1).bytes;
    }
  }

  private final Source source;
  private final DataInputStream in;
  private final int version;
  private long headerBytes;

  private ClassicNetcdfReader(Source source) throws IOException {
    this.source = source;
    this.in =
        new DataInputStream(new BufferedInputStream(source.bytes.stream(source.bytes.size())));
    this.version = in.readInt() & 0xff;
  }

  static List<NetcdfVariable> read(Source source) throws IOException {
    try {
      return new ClassicNetcdfReader(source).variables();
    } catch (EOFException e) {
      throw new FormatException(source.name + " is cut short inside its netCDF header.", e);
    }
  }

  private List<NetcdfVariable> variables() throws IOException {
    int records = count(Integer.MAX_VALUE);
    List<Dimension> dimensions = new ArrayList<>();
    for (int left = listLength(); left > 0; left--) {
      dimensions.add(new Dimension(name(), count(Integer.MAX_VALUE)));
    }
    attributes();
    List<Declaration> declarations = new ArrayList<>();
    for (int left = listLength(); left > 0; left--) {
      declarations.add(declaration(dimensions));
    }
    // A record holds a slab of each record variable, padded to four bytes unless there is but one.
    List<Declaration> recorded = declarations.stream().filter(Declaration::hasRecords).toList();
    double recordBytes =
        recorded.size() == 1
            ? recorded.get(0).slabBytes()
            : recorded.stream().mapToDouble(d -> 4 * Math.ceil(d.slabBytes() / 4)).sum();
    return declarations.stream().map(d -> variable(d, records, recordBytes)).toList();
  }

  private Declaration declaration(List<Dimension> known) throws IOException {
    String name = name();
    List<Dimension> dimensions = new ArrayList<>();
    for (int left = count(MOST_AXES); left > 0; left--) {
      dimensions.add(known.get(count(known.size() - 1)));
    }
    Map<String, Object> attributes = attributes();
    int type = type();
    in.skipNBytes(version == 5 ? 8 : 4); // vsize, which overflows for large variables
    long start = version == 1 ? Integer.toUnsignedLong(in.readInt()) : in.readLong();
    return new Declaration(name, dimensions, attributes, type, start);
  }

  private NetcdfVariable variable(Declaration declared, int records, double recordBytes) {
    int[] shape = declared.dimensions.stream().mapToInt(Dimension::length).toArray();
    Bytes bytes = source.bytes.from(declared.start);
    double end = declared.start + declared.slabBytes();
    if (declared.hasRecords()) {
      shape[0] = records;
      end = records == 0 ? 0 : end + (records - 1) * recordBytes;
      bytes = interleaved(bytes, (long) declared.slabBytes(), (long) recordBytes);
    }
    if (declared.start < 0 || end > source.bytes.size()) {
      throw new FormatException(
          source.describe(declared.name)
              + " is cut short: its "
              + Shapes.describe(shape)
              + " values do not fit in the file's "
              + source.bytes.size()
              + " bytes.");
    }
    return new NetcdfVariable(
        declared.name,
        declared.dimensions.stream().map(Dimension::name).toList(),
        shape,
        declared.attributes,
        declared.type == CHAR
            ? new NetcdfVariable.Characters(bytes, 1)
            : new NetcdfVariable.Numbers(
                bytes, TYPES.get(declared.type - 1), ByteOrder.BIG_ENDIAN));
  }

  private static Bytes interleaved(Bytes file, long slabBytes, long recordBytes) {
    return (position, into) -> {
      int limit = into.limit();
      for (long at = position; into.position() < limit; ) {
        int length = (int) Math.min(limit - into.position(), slabBytes - at % slabBytes);
        into.limit(into.position() + length);
        file.read(at / slabBytes * recordBytes + at % slabBytes, into);
        at += length;
      }
    };
  }

  private Map<String, Object> attributes() throws IOException {
    Map<String, Object> attributes = new HashMap<>();
    for (int left = listLength(); left > 0; left--) {
      String name = name();
      int code = type();
      NumberType type = TYPES.get(code - 1);
      int count = count(Integer.MAX_VALUE);
      byte[] bytes = padded((long) count * type.bytes);
      attributes.put(
          name,
          code == CHAR
              ? StoredTexts.split(bytes, 1, count, UTF_8)[0]
              : IntStream.range(0, count)
                  .mapToDouble(i -> type.get(ByteBuffer.wrap(bytes), i * type.bytes))
                  .toArray());
    }
    return attributes;
  }

  private String name() throws IOException {
    return new String(padded(count(Short.MAX_VALUE)), UTF_8);
  }

  private byte[] padded(long length) throws IOException {
    if (length > source.bytes.size()) {
      throw damaged();
    }
    headerBytes += 8 * length + (long) StoredTexts.OVERHEAD;
    source.limits.checkHeap("The header of " + source.name, (double) headerBytes);
    byte[] bytes = new byte[(int) length];
    in.readFully(bytes);
    in.skipNBytes(-length & 3);
    return bytes;
  }

  private int type() throws IOException {
    return within(in.readInt(), 1, TYPES.size());
  }

  private int listLength() throws IOException {
    in.skipNBytes(4); // the list's tag
    return count(MOST_ENTRIES);
  }

  private int count(int most) throws IOException {
    return within(version == 5 ? in.readLong() : in.readInt(), 0, most);
  }

  private int within(long value, int least, int most) {
    if (value < least || value > most) {
      throw damaged();
    }
    return (int) value;
  }

  private FormatException damaged() {
    return new FormatException(source.name + " has a damaged netCDF header.");
  }
}
