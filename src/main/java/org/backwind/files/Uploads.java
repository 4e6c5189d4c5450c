package org.backwind.files;

import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.CONTENT_TOO_LARGE;

import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.lang3.StringUtils;
import org.backwind.database.Blobs;
import org.backwind.database.Transfer;
import org.backwind.database.Trouble;
import org.backwind.node.DataFolder;
import org.backwind.node.Resources;
import org.backwind.node.Settings;
import org.backwind.node.Sizes;
import org.backwind.web.JsonBodies;
import org.backwind.web.Problem;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;

/** Takes multipart requests apart. Each file is hashed and stored while it arrives. */
@Component
public final class Uploads {
  private static final int MAX_NAME_LENGTH = 1024;
  private static final int MAX_FILES = 5000;
  private static final int BUFFER_BYTES = 1 << 17;

  /** The part named "job", if there is one, and those named "file". */
  public record Parts(@Nullable InputStream job, List<Received> files) {}

  private final DataFolder folder;
  private final StorageLimits storage;
  private final Blobs blobs;
  private final JsonBodies json;
  private final long maxBytes;

  Uploads(
      DataFolder folder, StorageLimits storage, Blobs blobs, JsonBodies json, Settings settings) {
    this.folder = folder;
    this.storage = storage;
    this.blobs = blobs;
    this.json = json;
    maxBytes = settings.limits().uploadSize().toBytes();
  }

  public Parts receive(String owner, HttpServletRequest request, Resources scope)
      throws IOException {
    if (request.getContentLengthLong() > maxBytes) {
      throw tooLarge();
    }
    storage.checkDisk(Math.max(0, request.getContentLengthLong()));
    try {
      InputStream body =
          BoundedInputStream.builder()
              .setInputStream(request.getInputStream())
              .setMaxCount(maxBytes)
              .setOnMaxCount(
                  (limit, count) -> {
                    throw tooLarge();
                  })
              .get();
      return receive(owner, new Multipart(body, boundary(request)), scope);
    } catch (IOException | IllegalArgumentException e) {
      if (Trouble.behind(e).isPresent()) {
        throw e;
      }
      throw new Problem(BAD_REQUEST, "The multipart body is malformed, or broke off.");
    }
  }

  private static String boundary(HttpServletRequest request) {
    String value = MediaType.parseMediaType(request.getContentType()).getParameter("boundary");
    return StringUtils.strip(Objects.toString(value, ""), "\"");
  }

  private Parts receive(String owner, Multipart parts, Resources scope) throws IOException {
    InputStream job = null;
    List<Received> files = new ArrayList<>();
    long room = storage.room(owner);
    for (Multipart.Part part; (part = parts.next()) != null; ) {
      String field = part.disposition().getName();
      if (files.size() == MAX_FILES && "file".equals(field)) {
        throw tooLarge();
      } else if ("file".equals(field)) {
        Received file = keep(owner, part, room, scope);
        files.add(file);
        room -= Files.size(file.path());
      } else if ("job".equals(field) && job == null) {
        job = json.spool(part.content(), scope);
      } else {
        throw new Problem(
            BAD_REQUEST,
            "The part '%s' is unexpected: the job goes in one part named job, and each file in a part named file."
                .formatted(field));
      }
    }
    return new Parts(job, files);
  }

  /** Up to {@code room} bytes go on to the database at once. */
  private Received keep(String owner, Multipart.Part part, long room, Resources scope)
      throws IOException {
    String name = fileName(part);
    Path path = scope.add(folder.newScratch()).path();
    MessageDigest digest = Sha256.digest();
    InputStream in = part.content();
    Transfer transfer = null;
    try (OutputStream out = Files.newOutputStream(path)) {
      byte[] buffer = new byte[BUFFER_BYTES];
      long written = 0;
      for (int length; (length = in.readNBytes(buffer, 0, buffer.length)) > 0; ) {
        digest.update(buffer, 0, length);
        out.write(buffer, 0, length);
        written += length;
        if (written > Transfer.CHUNK_BYTES && written <= room) {
          transfer = transfer == null ? blobs.transfer(owner, path, scope) : transfer;
          transfer.advance(written);
        }
      }
    }
    return new Received(name, path, Sha256.text(digest), transfer);
  }

  private static String fileName(Multipart.Part part) {
    String name = Objects.toString(part.disposition().getFilename(), "");
    if (name.isBlank() || name.length() > MAX_NAME_LENGTH) {
      throw new Problem(
          BAD_REQUEST,
          "A file part needs a file name of 1 to %d characters. With curl, write -F file=@name."
              .formatted(MAX_NAME_LENGTH));
    }
    return name;
  }

  private Problem tooLarge() {
    return new Problem(
        CONTENT_TOO_LARGE,
        "The upload is larger than %s, or has over %d files."
            .formatted(Sizes.text(maxBytes), MAX_FILES));
  }
}
