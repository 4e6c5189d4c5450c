package org.backwind.inversions;

import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.backwind.database.Blobs;
import org.backwind.files.FileTable;
import org.backwind.files.StoredFile;
import org.backwind.web.Download;
import org.backwind.web.Json;
import org.springframework.stereotype.Component;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;

/** Zips a job with its files, which it names by their names in the zip. */
@Component
record Bundles(Artifacts artifacts, FileTable files, Blobs blobs) {
  private static final int MAX_NAME_LENGTH = 100;

  Download of(UUID inversion) throws IOException {
    JsonNode job = artifacts.json(inversion, Artifacts.JOB);
    List<StoredFile> used = files.usedBy(inversion);
    return new Download(-1, out -> write(job, used, out));
  }

  private void write(JsonNode job, List<StoredFile> used, OutputStream out) throws IOException {
    Map<String, String> names = entryNames(used);
    // Left unclosed on a failure, since closing would make a cut-off zip look whole.
    ZipOutputStream zip = new ZipOutputStream(out);
    zip.setLevel(Deflater.NO_COMPRESSION);
    zip.putNextEntry(new ZipEntry(Artifacts.JOB));
    try (JsonParser tokens = Json.MAPPER.treeAsTokens(job);
        JsonGenerator copy = Json.MAPPER.writerWithDefaultPrettyPrinter().createGenerator(zip)) {
      while (tokens.nextToken() != null) {
        if (tokens.hasToken(JsonToken.VALUE_STRING)) {
          copy.writeString(names.getOrDefault(tokens.getString(), tokens.getString()));
        } else {
          copy.copyCurrentEventExact(tokens);
        }
      }
    }
    for (StoredFile file : used) {
      zip.putNextEntry(new ZipEntry(names.get(file.id().toString())));
      blobs.read(file.blob(), zip);
    }
    zip.close();
  }

  /** For each id, a name that is safe to unpack on any system and differs from the others. */
  private static Map<String, String> entryNames(List<StoredFile> used) {
    Set<String> taken = new HashSet<>(Set.of(Artifacts.JOB));
    Map<String, String> names = new HashMap<>();
    for (StoredFile file : used) {
      String safe = file.name().replaceAll("[^\\w.+=-]|^[.-]", "_");
      String base =
          safe.length() > MAX_NAME_LENGTH
              ? "_" + safe.substring(safe.length() - MAX_NAME_LENGTH)
              : safe;
      String name = base;
      for (int n = 2; !taken.add(name.toLowerCase(Locale.ROOT)); n++) {
        name = n + "-" + base;
      }
      names.put(file.id().toString(), name);
    }
    return names;
  }
}
