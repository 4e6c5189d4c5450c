package org.backwind.formats.netcdf;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.Shapes;
import org.backwind.formats.BlockWriter;
import org.backwind.formats.netcdf.ObjectHeader.Attachment;

/**
 * Lays a file out as a series of blocks that refer to each other by address. No block's size
 * depends on an address, so a first layout finds the addresses and a second one uses them.
 */
final class Hdf5Writer {
  private static final String SUPERBLOCK = "superblock";
  private static final String END = "end";
  private static final String BARE_DIMENSION =
      "This is a netCDF dimension but not a netCDF variable.";

  @FunctionalInterface
  private interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  private record Block(long size, Content content) {}

  /** The key of a variable's values; a node is the key of its header, and a number of a heap. */
  private record ValuesOf(Variable variable) {}

  private final Map<Object, Long> addresses;
  private final Map<Object, Block> blocks = new LinkedHashMap<>();
  private final Map<Variable, List<Attachment>> attachments = new HashMap<>();
  private final GlobalHeap heap = new GlobalHeap(this::address);
  private int dimensions;

  private Hdf5Writer(Group root, Map<Object, Long> addresses) {
    this.addresses = addresses;
    Fields signature = new Fields().u8(0x89).text("HDF\r\n\u001a\n");
    // Version 2, with addresses and lengths of 8 bytes, no user block and no extension.
    signature.u8(2, 8, 8, 0).u64(0).u64(Fields.UNDEFINED_ADDRESS);
    add(SUPERBLOCK, signature.u64(address(END)).u64(address(root)).checksum());
    attach(root);
    group(root);
    List<Fields> collections = heap.collections();
    for (int index = 0; index < collections.size(); index++) {
      add(index, collections.get(index));
    }
    add(END, new Fields());
  }

  static void write(Group root, OutputStream out) throws IOException {
    Map<Object, Long> addresses = new HashMap<>();
    long next = 0;
    for (var block : new Hdf5Writer(root, Map.of()).blocks.entrySet()) {
      addresses.put(block.getKey(), next);
      next += block.getValue().size;
    }
    for (Block block : new Hdf5Writer(root, addresses).blocks.values()) {
      block.content.writeTo(out);
    }
  }

  private long address(Object key) {
    return addresses.getOrDefault(key, Fields.UNDEFINED_ADDRESS);
  }

  private void add(Object key, Fields fields) {
    blocks.put(key, new Block(fields.size(), out -> out.write(fields.toBytes())));
  }

  private void attach(Node node) {
    if (node instanceof Group group) {
      group.children.values().forEach(this::attach);
    } else if (node instanceof Variable variable) {
      for (int axis = 0; axis < variable.dimensions.size(); axis++) {
        attachments
            .computeIfAbsent(variable.dimensions.get(axis), dimension -> new ArrayList<>())
            .add(new Attachment(address(variable), axis));
      }
    }
  }

  private void group(Group group) {
    ObjectHeader header = header(group);
    header.group(group.children.size());
    group.children.forEach((name, child) -> header.link(name, address(child)));
    add(group, header.encode());
    for (Node child : group.children.values()) {
      if (child instanceof Variable variable) {
        variable(variable);
      } else {
        group((Group) child);
      }
    }
  }

  private void variable(Variable variable) {
    ObjectHeader header = header(variable);
    header.dataset(variable.type, variable.shape, address(new ValuesOf(variable)));
    if (variable.isDimension) {
      header.attribute("CLASS", "DIMENSION_SCALE");
      header.attribute(
          "NAME",
          variable.values == null
              ? BARE_DIMENSION + String.format(Locale.ROOT, "%10d", variable.shape[0])
              : variable.name);
      header.attribute("_Netcdf4Dimid", Type.INT, dimensions++);
      header.referenceList(attachments.getOrDefault(variable, List.of()));
    } else if (!variable.dimensions.isEmpty()) {
      header.dimensionList(
          variable.dimensions.stream().map(d -> heap.reference(d, address(d))).toList());
    }
    if (variable.type == Type.BOOLEAN) {
      header.attribute("dtype", "bool");
    } else if (!variable.isDimension
        && (variable.type == Type.DOUBLE || variable.type == Type.FLOAT)) {
      header.attribute("_FillValue", variable.type, Double.NaN);
    }
    add(variable, header.encode());
    if (variable.values != null && Shapes.size(variable.shape) > 0) {
      values(variable, variable.values);
    }
  }

  private ObjectHeader header(Node node) {
    var header = new ObjectHeader(heap);
    node.attributes.forEach(
        (name, value) -> {
          if (value instanceof Double number) {
            header.attribute(name, Type.DOUBLE, number);
          } else {
            header.attribute(name, (String) value);
          }
        });
    return header;
  }

  private void values(Variable variable, DataArray values) {
    Type type = variable.type;
    if (type == Type.STRING) {
      Fields references = new Fields();
      for (String text : values.texts()) {
        references.bytes(heap.string(text));
      }
      add(new ValuesOf(variable), references);
    } else {
      Content numbers = out -> BlockWriter.write(values.matrix(), type.bytes, type::put, out);
      blocks.put(
          new ValuesOf(variable), new Block(Shapes.size(variable.shape) * type.bytes, numbers));
    }
  }
}
