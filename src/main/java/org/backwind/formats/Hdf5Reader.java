package org.backwind.formats;

import io.jhdf.api.Attribute;
import io.jhdf.api.Dataset;
import io.jhdf.api.Group;
import io.jhdf.api.Node;
import io.jhdf.api.NodeType;
import io.jhdf.api.dataset.ContiguousDataset;
import io.jhdf.dataset.CompactDataset;
import io.jhdf.dataset.DatasetReader;
import io.jhdf.links.ExternalLink;
import io.jhdf.object.datatype.DataType;
import io.jhdf.object.datatype.EnumDataType;
import io.jhdf.object.datatype.FixedPoint;
import io.jhdf.object.datatype.FloatingPoint;
import io.jhdf.object.datatype.OrderedDataType;
import io.jhdf.object.datatype.StringData;
import io.jhdf.object.datatype.VariableLength;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.backwind.arrays.Shapes;
import org.jspecify.annotations.Nullable;

/** Reads netCDF-4, which is HDF5 whose dimensions are dimension scales. */
final class Hdf5Reader {
  private static final String BARE_DIMENSION =
      "This is a netCDF dimension but not a netCDF variable";
  private static final String SHADOWED_PREFIX = "_nc4_non_coord_";
  private static final int LARGEST_ATTRIBUTE = 1 << 16;

  private final Source source;
  private final Hdf5Storage storage;
  private final Set<Long> groups = new HashSet<>();
  private final List<Dataset> datasets = new ArrayList<>();
  private final Map<Double, String> dimensionByAddress = new HashMap<>();
  private final Map<Double, String> dimensionById = new HashMap<>();

  private Hdf5Reader(Source source) {
    this.source = source;
    this.storage = new Hdf5Storage(source);
  }

  static List<NetcdfVariable> read(Source source) {
    var reader = new Hdf5Reader(source);
    return reader.storage.run(reader::variables);
  }

  private List<NetcdfVariable> variables() {
    collect(storage.open());
    datasets.removeIf(
        d -> attribute(d, "NAME") instanceof String s && s.startsWith(BARE_DIMENSION));
    source.limits.checkInflated(source.name, datasets.stream().mapToDouble(this::bytesOf).sum());
    List<NetcdfVariable> variables = new ArrayList<>();
    for (Dataset dataset : datasets) {
      String path = dataset.getPath().substring(1).replace(SHADOWED_PREFIX, "");
      NetcdfVariable.Storage values = values(dataset, variables.size(), source.describe(path));
      if (values != null) {
        variables.add(
            new NetcdfVariable(
                path, dimensions(dataset), dataset.getDimensions(), attributes(dataset), values));
      }
    }
    return variables;
  }

  private void collect(Group group) {
    if (!groups.add(group.getAddress())) {
      return;
    }
    List<Node> children = new ArrayList<>(group.getChildren().values());
    children.sort(Comparator.comparing(Node::getName));
    for (Node node : children) {
      if (node instanceof ExternalLink) {
        throw new FormatException(
            source.describe(node.getName())
                + " is a link to another file, which is never followed. Copy the values in.");
      } else if (node instanceof Group child) {
        collect(child);
      } else if (!node.isLink() && node.getType() == NodeType.DATASET) {
        datasets.add((Dataset) node);
        dimensionByAddress.put((double) node.getAddress(), node.getName());
        if (isScale(node)) {
          numbers(attribute(node, "_Netcdf4Dimid"))
              .forEach(id -> dimensionById.put(id, node.getName()));
        }
      }
    }
  }

  private double bytesOf(Dataset dataset) {
    if (Arrays.stream(dataset.getDimensionsAsLong())
        .anyMatch(n -> n < 0 || n > Integer.MAX_VALUE)) {
      throw new FormatLimitException(
          source.describe(dataset.getName())
              + " has an axis longer than "
              + Integer.MAX_VALUE
              + ".");
    }
    return (double) Shapes.size(dataset.getDimensions()) * dataset.getDataType().getSize();
  }

  private List<String> dimensions(Dataset dataset) {
    int rank = dataset.getDimensions().length;
    boolean isScale = isScale(dataset);
    if (isScale && rank == 1) {
      return List.of(dataset.getName());
    }
    // A scale cannot have scales attached, so one of several axes lists its dimensions by id.
    List<String> names =
        numbers(attribute(dataset, isScale ? "_Netcdf4Coordinates" : "DIMENSION_LIST"))
            .mapToObj((isScale ? dimensionById : dimensionByAddress)::get)
            .filter(Objects::nonNull)
            .toList();
    return names.size() == rank ? names : List.of();
  }

  private static boolean isScale(Node node) {
    return "DIMENSION_SCALE".equals(attribute(node, "CLASS"));
  }

  private static Map<String, Object> attributes(Dataset dataset) {
    Map<String, Object> attributes = new HashMap<>();
    for (String name : CfVariables.ATTRIBUTES) {
      Object value = attribute(dataset, name);
      if (value instanceof String[] texts) {
        attributes.put(name, String.join(" ", texts));
      } else if (value != null) {
        attributes.put(name, value instanceof String ? value : numbers(value).toArray());
      }
    }
    return attributes;
  }

  private static @Nullable Object attribute(Node node, String name) {
    Attribute attribute = node.getAttribute(name);
    return attribute == null || attribute.getSize() > LARGEST_ATTRIBUTE
        ? null
        : attribute.getData();
  }

  /** Flattens a number, or nested arrays of them. */
  private static DoubleStream numbers(@Nullable Object value) {
    if (value instanceof Number number) {
      return DoubleStream.of(number.doubleValue());
    }
    return value == null || !value.getClass().isArray()
        ? DoubleStream.empty()
        : IntStream.range(0, Array.getLength(value))
            .boxed()
            .flatMapToDouble(i -> numbers(Array.get(value, i)));
  }

  /** Null for compound, opaque and other types that no job can use. */
  private NetcdfVariable.@Nullable Storage values(Dataset dataset, int index, String what) {
    DataType type = dataset.getDataType();
    if (type instanceof VariableLength text && text.isVariableLengthString()) {
      Bytes references = bytes(dataset, index, what);
      return new NetcdfVariable.Strings(() -> strings(dataset, references, what));
    }
    if (type instanceof StringData) {
      return new NetcdfVariable.Characters(bytes(dataset, index, what), type.getSize());
    }
    if (type instanceof EnumDataType choice) {
      if (type.getSize() == 1 && choice.getEnumMapping().equals(Map.of(0, "FALSE", 1, "TRUE"))) {
        return new NetcdfVariable.Numbers(
            bytes(dataset, index, what), NumberType.BOOLEAN, ByteOrder.LITTLE_ENDIAN);
      }
      type = choice.getBaseType();
    }
    char kind =
        type instanceof FixedPoint integer
            ? (integer.isSigned() ? 'i' : 'u')
            : type instanceof FloatingPoint ? 'f' : '?';
    NumberType numberType = NumberType.of(kind, dataset.getDataType().getSize());
    return numberType == null
        ? null
        : new NetcdfVariable.Numbers(
            bytes(dataset, index, what), numberType, ((OrderedDataType) type).getByteOrder());
  }

  private Bytes bytes(Dataset dataset, int index, String what) {
    long size = (long) bytesOf(dataset);
    source.limits.checkHeap("One element of " + what, dataset.getDataType().getSize());
    if (dataset instanceof ContiguousDataset contiguous && !dataset.isEmpty()) {
      return storage.at(contiguous.getDataAddress(), size);
    }
    if (dataset instanceof CompactDataset compact) {
      ByteBuffer stored = compact.getDataBuffer().slice(0, Math.toIntExact(size));
      byte[] bytes = new byte[stored.limit()];
      stored.get(bytes);
      return Bytes.of(bytes);
    }
    return source.unpacked(
        index,
        size,
        out -> storage.run(() -> new Hdf5Chunks(source, storage, dataset, what)).writeTo(out));
  }

  private String[] strings(Dataset dataset, Bytes references, String what) {
    source.limits.checkHeap(what, bytesOf(dataset));
    ByteBuffer buffer = ByteBuffer.wrap(references.get(0, (int) bytesOf(dataset)));
    int count = (int) Shapes.size(dataset.getDimensions());
    // Each reference starts with the length of its text.
    double length = 0;
    for (int at = 0; at + Integer.BYTES <= buffer.limit(); at += dataset.getDataType().getSize()) {
      length += NumberType.UINT32.get(buffer.order(ByteOrder.LITTLE_ENDIAN), at);
    }
    source.limits.checkHeap(what, length);
    return storage.run(
        () -> (String[]) DatasetReader.readDataset(dataset.getDataType(), buffer, count, storage));
  }
}
