package org.backwind.formats;

import io.jhdf.HdfFile;
import io.jhdf.Superblock;
import io.jhdf.exceptions.UnsupportedHdfException;
import io.jhdf.storage.HdfBackingStorage;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Stands between jHDF and an untrusted file. jHDF follows any address and allocates any length that
 * it reads, so each read is checked here, and a task's reads are rationed, which ends cycles.
 */
final class Hdf5Storage implements HdfBackingStorage {
  private static final long BYTES_PER_TASK = 1L << 29;
  private static final int LEAST_CHARGE = 512;
  private static final int SUPERBLOCK_BYTES = 256;

  private final Source source;
  private final Superblock superblock;
  private long ration;

  Hdf5Storage(Source source) {
    this.source = source;
    byte[] start = source.bytes.get(0, (int) Math.min(SUPERBLOCK_BYTES, size()));
    this.superblock =
        guard(
            source,
            () -> Superblock.readSuperblock(ByteBuffer.wrap(start).order(ByteOrder.LITTLE_ENDIAN)));
    if (superblock.getEndOfFileAddress() > size()) {
      throw new FormatException(
          source.name
              + " is cut short: it has "
              + size()
              + " of its "
              + superblock.getEndOfFileAddress()
              + " bytes.");
    }
  }

  /** Runs calls to jHDF, and reports however they fail as a fault of the file. */
  synchronized <T> T run(Supplier<T> task) {
    ration = BYTES_PER_TASK;
    return guard(source, task);
  }

  /** jHDF has no public way to open a file on storage other than its own. */
  HdfFile open() {
    try {
      var constructor = HdfFile.class.getDeclaredConstructor(HdfBackingStorage.class);
      constructor.setAccessible(true);
      return constructor.newInstance(this);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static <T> T guard(Source source, Supplier<T> task) {
    try {
      return task.get();
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
      for (Throwable cause : ExceptionUtils.getThrowableList(e)) {
        if (cause instanceof FormatException
            || cause instanceof CancellationException
            || cause instanceof UncheckedIOException) {
          throw (RuntimeException) cause;
        }
        if (cause instanceof UnsupportedHdfException) {
          throw new FormatException(
              source.name
                  + " is damaged, or uses a part of HDF5 that is not read, such as external or"
                  + " virtual storage. Save it again as plain netCDF-4.",
              e);
        }
      }
      throw new FormatException(source.name + " is a damaged netCDF-4 file.", e);
    }
  }

  /** The bytes from an address on, once {@code length} of them are known to be in the file. */
  Bytes at(long address, long length) {
    if (address < 0 || length < 0 || length > size() - address) {
      throw new FormatException(source.name + " is damaged: it points beyond its own end.");
    }
    return source.bytes.from(address);
  }

  @Override
  public ByteBuffer map(long address, long length) {
    Bytes bytes = at(address, length);
    source.limits.checkHeap("The metadata of " + source.name, (double) length);
    ration -= Math.max(length, LEAST_CHARGE);
    if (ration < 0) {
      throw new FormatException(source.name + " is damaged: its metadata has no end.");
    }
    return ByteBuffer.wrap(bytes.get(0, (int) length)).order(ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  public ByteBuffer readBufferFromAddress(long address, int length) {
    return map(address, length);
  }

  @Override
  public ByteBuffer mapNoOffset(long address, long length) {
    return map(address, length);
  }

  @Override
  public long getUserBlockSize() {
    return 0;
  }

  @Override
  public Superblock getSuperblock() {
    return superblock;
  }

  @Override
  public FileChannel getFileChannel() {
    throw new UnsupportedOperationException();
  }

  @Override
  public int getSizeOfOffsets() {
    return superblock.getSizeOfOffsets();
  }

  @Override
  public int getSizeOfLengths() {
    return superblock.getSizeOfLengths();
  }

  @Override
  public long size() {
    return source.bytes.size();
  }

  /** jHDF opens no other file on behalf of one that is in memory. */
  @Override
  public boolean inMemory() {
    return true;
  }

  @Override
  public void close() {}
}
