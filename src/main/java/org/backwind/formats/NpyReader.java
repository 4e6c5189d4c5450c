package org.backwind.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.Shapes;
import org.jspecify.annotations.Nullable;

/** Reads one NumPy array, from a file of its own or from a member of an archive. */
final class NpyReader {
  private static final Pattern DTYPE =
      Pattern.compile("([<>|=]?)([biufSUM])(\\d{1,8})(?:\\[(\\d{0,9})(Y|M|W|D|h|m|s|ms|us|ns)])?");

  private final Source source;
  private final String name;
  private final NpyHeader header;
  private final Bytes values;
  private final long valueBytes;

  /**
   * @param content the whole array, header included, of {@code size} bytes
   */
  NpyReader(Source source, String name, NpyHeader header, Bytes content, long size) {
    this.source = source;
    this.name = name;
    this.header = header;
    this.values = content.from(header.length());
    this.valueBytes = size - header.length();
  }

  static Contents read(Source source) throws IOException {
    long size = source.bytes.size();
    NpyHeader header = NpyHeader.read(source.bytes.stream(size), source.name);
    return Contents.of(new NpyReader(source, Contents.UNNAMED, header, source.bytes, size).array());
  }

  DataArray array() {
    Matcher dtype = DTYPE.matcher(header.dtype());
    if (!dtype.matches()) {
      throw unsupported();
    }
    ByteOrder order = dtype.group(1).equals(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
    int length = Integer.parseInt(dtype.group(3));
    return switch (dtype.group(2)) {
      case "S" -> strings(length, UTF_8);
      case "U" ->
          strings(
              4 * length, Charset.forName(dtype.group(1).equals(">") ? "UTF-32BE" : "UTF-32LE"));
      case "M" -> {
        if (length != 8 || dtype.group(5) == null) {
          throw unsupported();
        }
        int step = dtype.group(4).isEmpty() ? 1 : Integer.parseInt(dtype.group(4));
        String unit = dtype.group(5);
        yield texts(8, () -> times(order, step, unit));
      }
      default -> numbers(NumberType.of(dtype.group(2).charAt(0), length), order);
    };
  }

  private DataArray numbers(@Nullable NumberType type, ByteOrder order) {
    if (type == null) {
      throw unsupported();
    }
    checkSize(type.bytes);
    var elements = new BinaryElements(values, type, order);
    return new StoredArray(source, name, type, elements, header.shape(), header.fortranOrder());
  }

  private DataArray strings(int width, Charset charset) {
    return texts(
        width, () -> StoredTexts.split(values.get(0, count() * width), count(), width, charset));
  }

  private DataArray texts(int width, Supplier<String[]> inStoredOrder) {
    checkSize(width);
    return new StoredTexts(
        source,
        name,
        header.shape(),
        width,
        () -> {
          String[] stored = inStoredOrder.get();
          return header.fortranOrder()
              ? Arrays.stream(Shapes.fortranPositions(header.shape()))
                  .mapToObj(position -> stored[position])
                  .toArray(String[]::new)
              : stored;
        });
  }

  private String[] times(ByteOrder order, int step, String unit) {
    ByteBuffer ticks = ByteBuffer.wrap(values.get(0, 8 * count())).order(order);
    String[] times = new String[count()];
    for (int i = 0; i < times.length; i++) {
      long tick = ticks.getLong();
      try {
        times[i] =
            tick == Long.MIN_VALUE ? "" : instant(Math.multiplyExact(tick, step), unit).toString();
      } catch (ArithmeticException | DateTimeException e) {
        throw new FormatException(
            source.describe(name) + " holds a time that is out of range at position " + i + ".", e);
      }
    }
    return times;
  }

  private static Instant instant(long count, String unit) {
    var epoch = LocalDate.EPOCH.atStartOfDay(ZoneOffset.UTC);
    return switch (unit) {
      case "Y" -> epoch.plusYears(count).toInstant();
      case "M" -> epoch.plusMonths(count).toInstant();
      case "W" -> epoch.plusWeeks(count).toInstant();
      case "D" -> epoch.plusDays(count).toInstant();
      case "h" -> Instant.EPOCH.plus(Duration.ofHours(count));
      case "m" -> Instant.EPOCH.plus(Duration.ofMinutes(count));
      case "s" -> Instant.ofEpochSecond(count);
      case "ms" -> Instant.ofEpochMilli(count);
      case "us" -> Instant.EPOCH.plus(Duration.ofNanos(1000).multipliedBy(count));
      default -> Instant.EPOCH.plusNanos(count);
    };
  }

  private int count() {
    return Math.toIntExact(Shapes.size(header.shape()));
  }

  private void checkSize(int elementBytes) {
    double needed = (double) Shapes.size(header.shape()) * elementBytes;
    source.limits.checkInflated(source.describe(name), needed);
    if (needed > valueBytes) {
      throw new FormatException(
          String.format(
              Locale.ROOT,
              "%s is cut short: %s values need %,.0f bytes, and %,d are there.",
              source.describe(name),
              Shapes.describe(header.shape()),
              needed,
              valueBytes));
    }
  }

  private FormatException unsupported() {
    return new FormatException(
        source.describe(name)
            + (header.dtype().contains("O")
                ? " holds pickled Python objects, which are never loaded. Save labels with"
                    + " .astype(str) and numbers with .astype(float)."
                : " has the NumPy type "
                    + header.dtype()
                    + ". Use floats, integers, booleans, strings or datetime64."));
  }
}
