package org.backwind.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What precedes the values in a .npy file, as numpy.lib.format defines it.
 *
 * @param dtype such as {@code <f8}
 * @param length bytes from the start of the file to the first value
 */
record NpyHeader(String dtype, boolean fortranOrder, int[] shape, int length) {
  static final String MAGIC = "\u0093NUMPY";

  private static final int LONGEST = 1 << 16;
  private static final Pattern DTYPE =
      Pattern.compile("['\"]descr['\"]\\s*:\\s*(?:['\"]([^'\"]*)|\\[)");
  private static final Pattern ORDER =
      Pattern.compile("['\"]fortran_order['\"]\\s*:\\s*(True|False)");
  private static final Pattern SHAPE =
      Pattern.compile("['\"]shape['\"]\\s*:\\s*\\(([\\d\\s,L]{0,800})\\)");
  private static final Pattern LENGTH = Pattern.compile("\\d+");

  static NpyHeader read(InputStream in, String what) throws IOException {
    byte[] start = take(in, 8, what);
    if (!new String(start, ISO_8859_1).startsWith(MAGIC) || start[6] < 1 || start[6] > 3) {
      throw new FormatException(what + " is not a NumPy array of format 1, 2 or 3.");
    }
    int sizeBytes = start[6] == 1 ? 2 : 4;
    byte[] size = Arrays.copyOf(take(in, sizeBytes, what), 4);
    int length = ByteBuffer.wrap(size).order(ByteOrder.LITTLE_ENDIAN).getInt();
    if (length < 0 || length > LONGEST) {
      throw damaged(what);
    }
    String text = new String(take(in, length, what), ISO_8859_1);
    String dtype = find(DTYPE, text, what).group(1);
    if (dtype == null) {
      throw new FormatException(what + " is a structured array. Save each field as its own array.");
    }
    int[] shape =
        LENGTH
            .matcher(find(SHAPE, text, what).group(1))
            .results()
            .mapToInt(digits -> axisLength(digits.group(), what))
            .toArray();
    boolean fortranOrder = find(ORDER, text, what).group(1).equals("True");
    return new NpyHeader(dtype, fortranOrder, shape, start.length + sizeBytes + length);
  }

  /** A format 1 header, padded so that the values start at a multiple of 64 bytes. */
  static byte[] encode(String dtype, int[] shape) {
    String lengths = Arrays.stream(shape).mapToObj(n -> n + ",").collect(Collectors.joining(" "));
    String text = "{'descr': '" + dtype + "', 'fortran_order': False, 'shape': (" + lengths + ")}";
    text += " ".repeat(Math.floorMod(-11 - text.length(), 64)) + "\n";
    return ByteBuffer.allocate(10 + text.length())
        .order(ByteOrder.LITTLE_ENDIAN)
        .put((MAGIC + "\1\0").getBytes(ISO_8859_1))
        .putShort((short) text.length())
        .put(text.getBytes(ISO_8859_1))
        .array();
  }

  private static int axisLength(String digits, String what) {
    try {
      return Integer.parseInt(digits);
    } catch (NumberFormatException e) {
      throw new FormatLimitException(
          what + " has an axis of length " + digits + "; the limit is " + Integer.MAX_VALUE + ".");
    }
  }

  private static byte[] take(InputStream in, int count, String what) throws IOException {
    byte[] bytes = in.readNBytes(count);
    if (bytes.length < count) {
      throw damaged(what);
    }
    return bytes;
  }

  private static Matcher find(Pattern pattern, String text, String what) {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.find()) {
      throw damaged(what);
    }
    return matcher;
  }

  private static FormatException damaged(String what) {
    return new FormatException(what + " has a damaged NumPy header.");
  }
}
