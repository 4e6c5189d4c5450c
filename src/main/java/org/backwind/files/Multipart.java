package org.backwind.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ContentDisposition;

/**
 * Reads a multipart body (RFC 2046, section 5.1.1) a part at a time. Tomcat's parser looks for the
 * boundary byte by byte, which takes longer than all the rest of receiving; {@link String#indexOf}
 * is vectorised. A malformed body gives an IOException or an IllegalArgumentException.
 */
final class Multipart {
  private static final int BUFFER_BYTES = 1 << 16;
  private static final int MAX_BOUNDARY_LENGTH = 256;
  private static final int MAX_HEADER_BYTES = 8 << 10;
  private static final Pattern DISPOSITION =
      Pattern.compile("(?i)\r\nContent-Disposition:([^\r\n]*)");

  /** The content can be read until the next part is asked for. */
  record Part(ContentDisposition disposition, InputStream content) {}

  private final InputStream in;
  private final String delimiter;
  private final byte[] buffer = new byte[BUFFER_BYTES];

  /** The buffer's bytes as characters. */
  private String window = "\r\n";

  private int position;
  private InputStream current;

  Multipart(InputStream in, String boundary) {
    if (boundary.isEmpty() || boundary.length() > MAX_BOUNDARY_LENGTH) {
      throw new IllegalArgumentException("No valid boundary");
    }
    this.in = in;
    delimiter = "\r\n--" + boundary;
    // The first delimiter need not follow a line break, so it is given one.
    System.arraycopy(window.getBytes(ISO_8859_1), 0, buffer, 0, window.length());
    current = new Until(delimiter);
  }

  /** Null after the last part. */
  @Nullable Part next() throws IOException {
    current.transferTo(OutputStream.nullOutputStream());
    while (window.length() - position < "--".length()) {
      refill();
    }
    if (window.startsWith("--", position)) {
      return null;
    }
    byte[] headers = new Until("\r\n\r\n").readNBytes(MAX_HEADER_BYTES);
    Matcher disposition = DISPOSITION.matcher(new String(headers, UTF_8));
    if (headers.length == MAX_HEADER_BYTES || !disposition.find()) {
      throw new IllegalArgumentException("No valid Content-Disposition");
    }
    current = new Until(delimiter);
    return new Part(ContentDisposition.parse(disposition.group(1)), current);
  }

  /** Keeps what is unread, and adds to it. */
  private void refill() throws IOException {
    int kept = window.length() - position;
    System.arraycopy(buffer, position, buffer, 0, kept);
    int added = in.read(buffer, kept, buffer.length - kept);
    if (added < 0) {
      throw new EOFException();
    }
    window = new String(buffer, 0, kept + added, ISO_8859_1);
    position = 0;
  }

  /** The bytes up to a mark, which it then passes. */
  private final class Until extends InputStream {
    private final String mark;
    private boolean ended;

    /** How many of the next bytes are known to come before the mark. */
    private int clear;

    Until(String mark) {
      this.mark = mark;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      if (length == 0) {
        return 0;
      }
      while (clear == 0 && !ended) {
        int found = window.indexOf(mark, position);
        // Without a match, the last bytes may still begin one.
        clear = Math.max(0, (found < 0 ? window.length() - mark.length() + 1 : found) - position);
        if (found == position) {
          position += mark.length();
          ended = true;
        } else if (clear == 0) {
          refill();
        }
      }
      if (ended) {
        return -1;
      }
      int count = Math.min(clear, length);
      System.arraycopy(buffer, position, into, offset, count);
      position += count;
      clear -= count;
      return count;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }
  }
}
