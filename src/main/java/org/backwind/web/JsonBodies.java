package org.backwind.web;

import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.CONTENT_TOO_LARGE;

import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import org.backwind.database.Trouble;
import org.backwind.node.DataFolder;
import org.backwind.node.Resources;
import org.backwind.node.Scratch;
import org.backwind.node.Settings;
import org.backwind.node.Sizes;
import org.springframework.stereotype.Component;
import org.springframework.util.StreamUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads the JSON that callers send, within limits on its size, depth and memory. */
@Component
public final class JsonBodies {
  /** The most heap that a tree takes for a byte of JSON, and for a token, with its copies. */
  private static final int HEAP_PER_BYTE = 32;

  private static final int HEAP_PER_TOKEN = 64;
  private static final int HELD_IN_HEAP = 1 << 16;

  private final DataFolder folder;
  private final RequestMemory memory;
  private final JsonMapper mapper;
  private final long maxBytes;
  private final long maxHeap;
  private final int maxDepth;

  JsonBodies(Settings settings, DataFolder folder, RequestMemory memory) {
    this.folder = folder;
    this.memory = memory;
    maxHeap = memory.capacity() / 2;
    maxBytes = Math.min(settings.limits().jsonSize().toBytes(), maxHeap / 4);
    maxDepth = settings.limits().jsonDepth();
    mapper =
        Json.mapper(
            StreamReadConstraints.builder()
                .maxNestingDepth(maxDepth)
                .maxTokenCount(maxHeap / HEAP_PER_TOKEN)
                .build());
  }

  /** Sets a body aside on the disk, to be read until {@code scope} closes. */
  public InputStream spool(InputStream body, Resources scope) throws IOException {
    Scratch spool = scope.add(folder.newScratch());
    spool.write(out -> StreamUtils.copyRange(body, out, 0, maxBytes));
    checkSize(Files.size(spool.path()));
    return scope.add(Files.newInputStream(spool.path()));
  }

  public JsonNode read(HttpServletRequest request, Resources scope) throws IOException {
    checkSize(request.getContentLengthLong());
    return read(request.getInputStream(), scope);
  }

  /** The memory of the tree stays reserved until {@code scope} closes. */
  public JsonNode read(InputStream body, Resources scope) throws IOException {
    // A long body goes to disk first, so that a slow sender holds no memory.
    try (Scratch spool = folder.newScratch()) {
      byte[] start = body.readNBytes(HELD_IN_HEAP);
      if (start.length < HELD_IN_HEAP) {
        return parse(new ByteArrayInputStream(start));
      }
      spool.write(
          out -> {
            out.write(start);
            StreamUtils.copyRange(body, out, 0, Math.max(0, maxBytes - start.length));
          });
      long size = Files.size(spool.path());
      checkSize(size);
      memory.reserve("This JSON", Math.min(size * HEAP_PER_BYTE, maxHeap), scope);
      try (InputStream in = Files.newInputStream(spool.path())) {
        return parse(in);
      }
    } catch (IOException e) {
      if (Trouble.behind(e).isPresent()) {
        throw e;
      }
      throw new Problem(BAD_REQUEST, "The request's body broke off.");
    }
  }

  private void checkSize(long bytes) {
    if (bytes > maxBytes) {
      throw new Problem(
          CONTENT_TOO_LARGE,
          "The JSON is longer than %s. Send large arrays as files."
              .formatted(Sizes.text(maxBytes)));
    }
  }

  private JsonNode parse(InputStream in) {
    try {
      JsonNode document = mapper.readTree(in);
      if (document.isMissingNode()) {
        throw new Problem(BAD_REQUEST, "The JSON is empty.");
      }
      return document;
    } catch (StreamConstraintsException e) {
      throw new Problem(
          CONTENT_TOO_LARGE,
          "The JSON is deeper than %d levels, has more than %d values, or has an overlong value."
              .formatted(maxDepth, maxHeap / HEAP_PER_TOKEN));
    } catch (JacksonException e) {
      TokenStreamLocation at = e.getLocation();
      String where =
          at == null || at.getLineNr() < 1
              ? ""
              : " at line %d, column %d".formatted(at.getLineNr(), at.getColumnNr());
      // What follows the first clause is advice to programmers on Jackson's settings.
      String why =
          e.getOriginalMessage().split(" \\((start marker|for |bound as)|: enable `", 2)[0];
      throw new Problem(BAD_REQUEST, "Malformed JSON" + where + ": " + why);
    }
  }
}
