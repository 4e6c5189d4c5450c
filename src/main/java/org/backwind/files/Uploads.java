package org.backwind.files;

import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.CONTENT_TOO_LARGE;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.apache.tomcat.util.http.InvalidParameterException;
import org.backwind.database.Trouble;
import org.backwind.node.DataFolder;
import org.backwind.node.Resources;
import org.backwind.node.Settings;
import org.backwind.node.Sizes;
import org.backwind.web.Problem;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Takes multipart requests apart, onto the disk. */
@Component
public final class Uploads {
  private static final int MAX_NAME_LENGTH = 1024;

  /** The part named "job", if there is one, and those named "file". */
  public record Parts(@Nullable InputStream job, List<Received> files) {}

  private final DataFolder folder;
  private final StorageLimits storage;
  private final long maxBytes;

  Uploads(DataFolder folder, StorageLimits storage, Settings settings) {
    this.folder = folder;
    this.storage = storage;
    maxBytes = settings.limits().uploadSize().toBytes();
  }

  public Parts receive(HttpServletRequest request, Resources scope) throws IOException {
    if (request.getContentLengthLong() > maxBytes) {
      throw tooLarge();
    }
    storage.checkDisk(Math.max(0, request.getContentLengthLong()));
    InputStream job = null;
    List<Received> files = new ArrayList<>();
    for (Part part : parts(request)) {
      if ("file".equals(part.getName())) {
        files.add(keep(part, scope));
      } else if ("job".equals(part.getName()) && job == null) {
        job = scope.add(part.getInputStream());
      } else {
        throw new Problem(
            BAD_REQUEST,
            "The part '%s' is unexpected: the job goes in one part named job, and each file in a part named file."
                .formatted(part.getName()));
      }
    }
    return new Parts(job, files);
  }

  private Received keep(Part part, Resources scope) throws IOException {
    String name = Objects.toString(part.getSubmittedFileName(), "");
    if (name.isBlank() || name.length() > MAX_NAME_LENGTH) {
      throw new Problem(
          BAD_REQUEST,
          "A file part needs a file name of 1 to %d characters. With curl, write -F file=@name."
              .formatted(MAX_NAME_LENGTH));
    }
    Path path = scope.add(folder.newScratch()).path();
    part.write(path.toString());
    return Received.of(name, path);
  }

  private Collection<Part> parts(HttpServletRequest request) throws IOException {
    try {
      Collection<Part> parts = request.getParts();
      parts.forEach(Part::getSubmittedFileName);
      return parts;
    } catch (IOException | ServletException | IllegalStateException | IllegalArgumentException e) {
      if (Trouble.behind(e).isPresent()) {
        throw new IOException(e);
      }
      if (e instanceof InvalidParameterException refusal
          && refusal.getErrorCode() == CONTENT_TOO_LARGE.value()) {
        throw tooLarge();
      }
      throw new Problem(BAD_REQUEST, "The multipart body is malformed, or broke off.");
    }
  }

  private Problem tooLarge() {
    return new Problem(
        CONTENT_TOO_LARGE,
        "The upload is larger than %s, or has too many parts or too long a job."
            .formatted(Sizes.text(maxBytes)));
  }
}
