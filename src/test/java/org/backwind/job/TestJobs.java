package org.backwind.job;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.backwind.arrays.DataArray;
import org.backwind.formats.ArrayFile;
import org.backwind.formats.FormatLimits;
import org.backwind.job.ArraySource.DataFile;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Jobs for tests, with every check made. Their JSON may leave names unquoted and use 'text'. */
public final class TestJobs {
  private static final JsonMapper LENIENT =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_UNQUOTED_PROPERTY_NAMES)
          .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .build();

  private TestJobs() {}

  public static JsonNode json(String text) {
    return LENIENT.readTree(text);
  }

  public static Job read(String json) {
    return read(json, Map.of());
  }

  /** A job in which {@code {"file": name}} is one of these arrays. */
  public static Job read(String json, Map<String, ? extends DataArray> arrays) {
    return JobReader.check(json(json), source(arrays), JobLimits.DEFAULT);
  }

  /** A job whose files lie beside it or in one of the folders. They stay open. */
  public static Job read(Path jobJson, Path... dataFolders) {
    List<Path> folders = new ArrayList<>(List.of(dataFolders));
    folders.add(0, jobJson.toAbsolutePath().getParent());
    return JobReader.check(LENIENT.readTree(jobJson), source(folders), JobLimits.DEFAULT);
  }

  /** Each array as a file of its own. Those named {@code job/array} belong to finished jobs. */
  public static ArraySource source(Map<String, ? extends DataArray> arrays) {
    return new Source(
        name -> {
          DataArray array = arrays.get(name);
          return array == null ? null : new File(name, List.of(name), variable -> array);
        });
  }

  public static ArraySource source(List<Path> folders) {
    Map<String, DataFile> opened = new HashMap<>();
    return new Source(
        name ->
            folders.stream()
                .map(folder -> folder.resolve(name))
                .filter(Files::isRegularFile)
                .findFirst()
                .map(path -> opened.computeIfAbsent(name, n -> open(n, path)))
                .orElse(null));
  }

  private static DataFile open(String name, Path path) {
    // Named by the file's place and age, so that its unpacked arrays are not left again and again.
    String key = path.toAbsolutePath() + "@" + path.toFile().lastModified();
    String hash = UUID.nameUUIDFromBytes(key.getBytes(StandardCharsets.UTF_8)).toString();
    ArrayFile file = ArrayFile.open(path, name, hash, Path.of("target"), FormatLimits.DEFAULT);
    return new File(name, file.names(), file::array);
  }

  private record Source(Function<String, @Nullable DataFile> finder) implements ArraySource {
    @Override
    public DataFile file(String nameOrId) {
      DataFile file = finder.apply(nameOrId.replaceFirst("^id:", ""));
      if (file == null) {
        throw new Unavailable("there is no file '" + nameOrId + "'");
      }
      return file;
    }

    @Override
    public DataFile inversionArray(String inversion, String array) {
      return file(inversion + "/" + array);
    }
  }

  private record File(String name, List<String> names, Function<@Nullable String, DataArray> arrays)
      implements DataFile {
    @Override
    public String id() {
      return "id:" + name;
    }

    @Override
    public String sha256() {
      return name;
    }

    @Override
    public DataArray array(@Nullable String variable) {
      return arrays.apply(variable);
    }
  }
}
