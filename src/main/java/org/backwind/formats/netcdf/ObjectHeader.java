package org.backwind.formats.netcdf;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.backwind.arrays.Shapes;

/** A version 2 object header, which describes a group or a dataset in a series of messages. */
final class ObjectHeader {
  private static final int DATASPACE = 1;
  private static final int LINK_INFO = 2;
  private static final int DATATYPE = 3;
  private static final int FILL_VALUE = 5;
  private static final int LINK = 6;
  private static final int LAYOUT = 8;
  private static final int GROUP_INFO = 10;
  private static final int ATTRIBUTE = 12;
  private static final int UTF8 = 1;
  private static final int LONGEST_INLINE_TEXT = 1000;

  /** As many as fit in a message, whose size has 16 bits. */
  private static final int MOST_BACK_REFERENCES = 4000;

  /** One axis of the dataset at an address. */
  record Attachment(long address, int axis) {}

  private final GlobalHeap heap;
  private final Fields messages = new Fields();
  private int links;

  ObjectHeader(GlobalHeap heap) {
    this.heap = heap;
  }

  /** Makes it a group whose links are all in this header, with their order recorded. */
  void group(int children) {
    long none = Fields.UNDEFINED_ADDRESS;
    add(LINK_INFO, new Fields().u8(0, 0b11).u64(children).u64(none).u64(none).u64(none));
    add(GROUP_INFO, new Fields().u8(0, 0));
  }

  /** The flags say that an order, a character set and a length of two bytes follow. */
  void link(String name, long address) {
    Fields text = new Fields().text(name);
    add(
        LINK,
        new Fields().u8(1, 0b10101).u64(links++).u8(UTF8).u16(text.size()).and(text).u64(address));
  }

  /** Makes it a contiguous dataset, allocated late and filled only if a fill value is set. */
  void dataset(Type type, int[] shape, long dataAddress) {
    add(DATASPACE, dataspace(shape));
    add(DATATYPE, type.datatype());
    add(FILL_VALUE, new Fields().u8(3, 0b1010));
    add(LAYOUT, new Fields().u8(3, 1).u64(dataAddress).u64(Shapes.size(shape) * type.bytes));
  }

  /** Short ASCII becomes netCDF's char, which every tool reads; the rest becomes its string. */
  void attribute(String name, String text) {
    if (text.length() > LONGEST_INLINE_TEXT || !US_ASCII.newEncoder().canEncode(text)) {
      attribute(name, Type.STRING.datatype(), dataspace(), heap.string(text));
    } else {
      Fields ascii = new Fields().text(text).u8(0);
      attribute(name, new Fields().u32(0x13).u32(ascii.size()), dataspace(), ascii.toBytes());
    }
  }

  void attribute(String name, Type type, double value) {
    ByteBuffer bytes = ByteBuffer.allocate(type.bytes).order(ByteOrder.LITTLE_ENDIAN);
    type.put(value, bytes);
    attribute(name, type.datatype(), dataspace(), bytes.array());
  }

  /** Attaches a dimension scale to each axis, given the heap's reference to each. */
  void dimensionList(List<byte[]> scales) {
    Fields values = new Fields();
    scales.forEach(values::bytes);
    Fields listOfReferences = new Fields().u32(0x19).u32(Type.STRING.bytes).and(reference());
    attribute("DIMENSION_LIST", listOfReferences, dataspace(scales.size()), values.toBytes());
  }

  /** Records on a dimension scale where it is attached. netCDF readers can do without it. */
  void referenceList(List<Attachment> attachments) {
    if (attachments.isEmpty() || attachments.size() > MOST_BACK_REFERENCES) {
      return;
    }
    // A compound of two members, each with its name, offset and type.
    Fields compound = new Fields().u8(0x36, 2, 0, 0).u32(16);
    compound.text("dataset\0").u8(0).and(reference());
    compound.text("dimension\0").u8(8).and(Type.INT.datatype());
    Fields values = new Fields();
    attachments.forEach(attachment -> values.u64(attachment.address).u64(attachment.axis));
    attribute("REFERENCE_LIST", compound, dataspace(attachments.size()), values.toBytes());
  }

  /** The flags say that the size of the messages takes four bytes. */
  Fields encode() {
    return new Fields().text("OHDR").u8(2, 0b10).u32(messages.size()).and(messages).checksum();
  }

  private void attribute(String name, Fields datatype, Fields dataspace, byte[] values) {
    Fields text = new Fields().text(name).u8(0);
    Fields sizes = new Fields().u16(text.size()).u16(datatype.size()).u16(dataspace.size());
    add(
        ATTRIBUTE,
        new Fields()
            .u8(3, 0)
            .and(sizes)
            .u8(UTF8)
            .and(text)
            .and(datatype)
            .and(dataspace)
            .bytes(values));
  }

  private void add(int type, Fields message) {
    messages.u8(type).u16(message.size()).u8(0).and(message);
  }

  private static Fields reference() {
    return new Fields().u32(0x17).u32(Long.BYTES);
  }

  private static Fields dataspace(int... shape) {
    Fields fields = new Fields().u8(2, shape.length, 0, shape.length == 0 ? 0 : 1);
    for (int length : shape) {
      fields.u64(length);
    }
    return fields;
  }
}
