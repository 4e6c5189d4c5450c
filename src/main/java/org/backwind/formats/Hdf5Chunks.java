package org.backwind.formats;

import io.jhdf.Constants;
import io.jhdf.ObjectHeader;
import io.jhdf.api.Dataset;
import io.jhdf.api.dataset.ChunkedDataset;
import io.jhdf.dataset.chunked.Chunk;
import io.jhdf.dataset.chunked.ChunkedDatasetV3;
import io.jhdf.dataset.chunked.ChunkedDatasetV4;
import io.jhdf.object.message.FillValueMessage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.backwind.arrays.Shapes;

/**
 * Lays a chunked dataset out in C order, a slab of rows at a time. jHDF finds the chunks, but its
 * own reading takes chunks that were never written for zeros, and has no bound on inflation.
 */
final class Hdf5Chunks {
  private static final int USUAL_SLAB_BYTES = 16 << 20;
  private static final int LARGEST_SLAB_BYTES = 256 << 20;

  private final Source source;
  private final Hdf5Storage storage;
  private final String what;
  private final int[] shape;
  private final int[] chunkShape;
  private final byte[] fill;
  private final Hdf5Filters filters;
  private final NavigableMap<Long, List<Chunk>> byFirstRow = new TreeMap<>();

  /** To be called under {@link Hdf5Storage#run}. A dataset with no storage reads as its fill. */
  Hdf5Chunks(Source source, Hdf5Storage storage, Dataset dataset, String what) {
    this.source = source;
    this.storage = storage;
    this.what = what;
    this.shape = dataset.isScalar() ? new int[] {1} : dataset.getDimensions();
    ObjectHeader header = ObjectHeader.readObjectHeader(storage, dataset.getAddress());
    this.fill = fill(header, dataset.getDataType().getSize());
    this.filters = new Hdf5Filters(header, what);
    if (dataset instanceof ChunkedDataset chunked) {
      this.chunkShape = chunked.getChunkDimensions();
      source.limits.checkHeap("A chunk of " + what, (double) Shapes.size(chunkShape) * fill.length);
      chunks(dataset, header).forEach(this::add);
    } else {
      this.chunkShape = new int[shape.length];
      Arrays.fill(chunkShape, 1);
    }
    if (chunkShape.length != shape.length || Arrays.stream(chunkShape).anyMatch(n -> n < 1)) {
      throw filters.damaged();
    }
  }

  private static byte[] fill(ObjectHeader header, int elementBytes) {
    byte[] fill = new byte[elementBytes];
    for (var message : header.getMessagesOfType(FillValueMessage.class)) {
      ByteBuffer value = message.isFillValueDefined() ? message.getFillValue() : null;
      if (value != null && value.limit() == elementBytes) {
        value.get(0, fill);
      }
    }
    return fill;
  }

  private Collection<Chunk> chunks(Dataset dataset, ObjectHeader header) {
    if (dataset instanceof ChunkedDatasetV3) {
      return new ChunkedDatasetV3(storage, header.getAddress(), what, dataset.getParent(), header) {
        final Collection<Chunk> all = getChunkLookup().values();
      }.all;
    }
    return new ChunkedDatasetV4(storage, header.getAddress(), what, dataset.getParent(), header) {
      final Collection<Chunk> all = getChunkLookup().values();
    }.all;
  }

  private void add(Chunk chunk) {
    long[] corner = chunk.getChunkOffset();
    for (int axis = 0; axis < shape.length; axis++) {
      if (corner[axis] < 0 || corner[axis] % chunkShape[axis] != 0) {
        throw filters.damaged();
      }
      if (corner[axis] >= shape[axis]) {
        return;
      }
    }
    if (chunk.getAddress() != Constants.UNDEFINED_ADDRESS) {
      byFirstRow.computeIfAbsent(corner[0], row -> new ArrayList<>()).add(chunk);
    }
  }

  void writeTo(OutputStream out) throws IOException {
    if (Shapes.size(shape) == 0) {
      return;
    }
    double rowBytes = (double) Shapes.size(Shapes.without(shape, 0)) * fill.length;
    source.limits.checkHeap("One row of " + what, rowBytes);
    int slabRows = slabRows((long) rowBytes);
    byte[] slab = new byte[(int) (slabRows * rowBytes)];
    for (long top = 0; top < shape[0]; top += slabRows) {
      long bottom = Math.min(shape[0], top + slabRows);
      System.arraycopy(fill, 0, slab, 0, fill.length);
      for (int done = fill.length; done < slab.length; done += Math.min(done, slab.length - done)) {
        System.arraycopy(slab, 0, slab, done, Math.min(done, slab.length - done));
      }
      for (List<Chunk> band :
          byFirstRow.subMap(top - chunkShape[0], false, bottom, false).values()) {
        for (Chunk chunk : band) {
          new Placement(decode(chunk), chunk.getChunkOffset(), slab, top, bottom).copy(0, 0, 0);
        }
      }
      out.write(slab, 0, (int) ((bottom - top) * rowBytes));
    }
  }

  /** Whole bands of chunks if they fit; else each chunk is inflated for every slab it crosses. */
  private int slabRows(long rowBytes) {
    long fitting = Math.min(LARGEST_SLAB_BYTES, source.limits.heapBytes()) / rowBytes;
    long wholeBands = chunkShape[0] * Math.max(1, USUAL_SLAB_BYTES / rowBytes / chunkShape[0]);
    return (int) Math.max(1, Math.min(shape[0], Math.min(fitting, wholeBands)));
  }

  private byte[] decode(Chunk chunk) {
    Bytes stored = storage.at(chunk.getAddress(), chunk.getSize());
    source.limits.checkHeap("A chunk of " + what, chunk.getSize());
    int size = (int) Shapes.size(chunkShape) * fill.length;
    return filters.decode(stored.get(0, chunk.getSize()), chunk.getFilterMask(), size);
  }

  /** Copies the part of a chunk that lies within the dataset and within one slab. */
  private final class Placement {
    private final byte[] chunk;
    private final long[] corner;
    private final byte[] slab;
    private final long top;
    private final long bottom;

    Placement(byte[] chunk, long[] corner, byte[] slab, long top, long bottom) {
      this.chunk = chunk;
      this.corner = corner;
      this.slab = slab;
      this.top = top;
      this.bottom = bottom;
    }

    /** {@code from} and {@code to} are the flat positions over the axes before this one. */
    void copy(int axis, long from, long to) {
      long origin = axis == 0 ? top : 0;
      long first = Math.max(corner[axis], origin);
      long end = Math.min(corner[axis] + chunkShape[axis], axis == 0 ? bottom : shape[axis]);
      long inChunk = from * chunkShape[axis] + first - corner[axis];
      long inSlab = to * shape[axis] + first - origin;
      if (axis == shape.length - 1) {
        int width = fill.length;
        System.arraycopy(
            chunk, (int) inChunk * width, slab, (int) inSlab * width, (int) (end - first) * width);
        return;
      }
      for (long i = 0; i < end - first; i++) {
        copy(axis + 1, inChunk + i, inSlab + i);
      }
    }
  }
}
