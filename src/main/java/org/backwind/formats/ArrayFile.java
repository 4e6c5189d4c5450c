package org.backwind.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.backwind.arrays.DataArray;
import org.jspecify.annotations.Nullable;

/**
 * The arrays in one file, whose format is known by its first bytes. Any number of threads may read
 * them until the file is closed.
 */
public final class ArrayFile implements AutoCloseable {
  private static final int NAMES_IN_A_MESSAGE = 40;
  private static final long HEAP_PER_ARRAY = 4096;

  private final Source source;
  private final Contents contents;

  private ArrayFile(Source source, Contents contents) {
    this.source = source;
    this.contents = contents;
  }

  /**
   * Reads a file's headers.
   *
   * @param content must stay in place until the file is closed
   * @param fileName what messages call the file
   * @param scratchDir takes large compressed arrays, unpacked, as {@code <sha256>.*}. They are left
   *     for later readers, and may be deleted whenever the file is not open.
   * @throws FormatException if the file cannot be read or is past a limit
   */
  public static ArrayFile open(
      Path content, String fileName, String sha256, Path scratchDir, FormatLimits limits) {
    try {
      var source = new Source(content, fileName, sha256, scratchDir, limits);
      try {
        return new ArrayFile(source, read(source));
      } catch (IOException | RuntimeException e) {
        source.close();
        throw e;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Contents read(Source source) throws IOException {
    String start =
        new String(source.bytes.get(0, (int) Math.min(8, source.bytes.size())), ISO_8859_1);
    if (start.startsWith(NpyHeader.MAGIC)) {
      return NpyReader.read(source);
    }
    if (start.startsWith("PK\3\4") || start.startsWith("PK\5\6")) {
      return NpzReader.read(source);
    }
    if (start.startsWith("\211HDF")) {
      return CfVariables.contents(source, Hdf5Reader.read(source));
    }
    if (Stream.of("CDF\1", "CDF\2", "CDF\5").anyMatch(start::startsWith)) {
      return CfVariables.contents(source, ClassicNetcdfReader.read(source));
    }
    return CsvTable.read(source);
  }

  public List<String> names() {
    return List.copyOf(contents.arrays().keySet());
  }

  /**
   * The array of that name, or else the only one that has it in another case or with units added.
   *
   * @param variable null for a file with one array
   */
  public DataArray array(@Nullable String variable) {
    if (variable == null) {
      return main();
    }
    DataArray exact = contents.arrays().get(variable);
    if (exact != null) {
      return exact;
    }
    List<String> alike =
        names().stream()
            .filter(name -> Headings.plain(name).equals(Headings.plain(variable)))
            .toList();
    if (alike.size() == 1) {
      return array(alike.get(0));
    }
    throw new FormatException(source.name + " has no array '" + variable + "'. " + listing());
  }

  private DataArray main() {
    DataArray main = contents.main();
    if (main != null) {
      return main;
    }
    if (contents.arrays().size() == 1) {
      return array(names().get(0));
    }
    throw new FormatException(
        "Give a variable to say which array of " + source.name + " is meant. " + listing());
  }

  private String listing() {
    List<String> names = names();
    return names.stream()
        .limit(NAMES_IN_A_MESSAGE)
        .collect(
            Collectors.joining(
                "', '", "It holds '", names.size() > NAMES_IN_A_MESSAGE ? "' and more." : "'."));
  }

  /**
   * Roughly the heap that it holds on to. Values that were read are given up when heap is short.
   */
  public long heapBytes() {
    return HEAP_PER_ARRAY * contents.arrays().size();
  }

  /** Reads the whole file against its checksums, which is worth doing once, when it arrives. */
  public void verify() {
    contents.checks().forEach(Runnable::run);
  }

  @Override
  public void close() {
    source.close();
  }
}
