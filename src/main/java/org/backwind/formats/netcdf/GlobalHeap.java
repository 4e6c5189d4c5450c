package org.backwind.formats.netcdf;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;

/** Where HDF5 keeps values of variable length: strings, and each axis's list of scales. */
final class GlobalHeap {
  private static final int LEAST_SIZE = 4096;
  private static final int MOST_OBJECTS = 8192;
  private static final int HEADER_BYTES = 16;

  private final IntToLongFunction addressOfCollection;
  private final List<Fields> collections = new ArrayList<>();
  private final Map<Object, byte[]> ids = new HashMap<>();

  GlobalHeap(IntToLongFunction addressOfCollection) {
    this.addressOfCollection = addressOfCollection;
  }

  byte[] string(String text) {
    return ids.computeIfAbsent(
        text,
        key -> {
          Fields bytes = new Fields().text(text.replace('\0', ' '));
          return add(bytes, bytes.size());
        });
  }

  /** A list of one object reference. */
  byte[] reference(Variable dimension, long address) {
    return ids.computeIfAbsent(dimension, key -> add(new Fields().u64(address), 1));
  }

  /** Returns what stands for the object elsewhere: its length, collection and index there. */
  private byte[] add(Fields object, int elements) {
    int index = ids.size() % MOST_OBJECTS + 1;
    if (index == 1) {
      collections.add(new Fields());
    }
    int last = collections.size() - 1;
    Fields collection =
        collections.get(last).u16(index).u16(0).u32(0).u64(object.size()).and(object);
    collection.zerosUpTo((collection.size() + 7) & -8);
    return new Fields()
        .u32(elements)
        .u64(addressOfCollection.applyAsLong(last))
        .u32(index)
        .toBytes();
  }

  /** Each ends with object 0, the free space, whose size includes its own header. */
  List<Fields> collections() {
    return collections.stream()
        .map(
            objects -> {
              int used = HEADER_BYTES + objects.size();
              int size = Math.max(LEAST_SIZE, used + HEADER_BYTES);
              return new Fields()
                  .text("GCOL")
                  .u32(1)
                  .u64(size)
                  .and(objects)
                  .u64(0)
                  .u64(size - used)
                  .zerosUpTo(size);
            })
        .toList();
  }
}
