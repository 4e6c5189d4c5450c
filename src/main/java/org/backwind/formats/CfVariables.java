package org.backwind.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.LabelledArray;
import org.backwind.arrays.Shapes;
import org.backwind.arrays.TextArray;
import org.backwind.formats.NetcdfVariable.Characters;
import org.backwind.formats.NetcdfVariable.Numbers;
import org.backwind.formats.NetcdfVariable.Strings;
import org.jspecify.annotations.Nullable;

/** Applies the CF conventions to a file's variables: times, labels, coordinates and units. */
final class CfVariables {
  /** All the attributes that have a bearing on the arrays. */
  static final List<String> ATTRIBUTES =
      List.of(
          "units",
          "calendar",
          "coordinates",
          "bounds",
          "grid_mapping",
          "_FillValue",
          "missing_value",
          "scale_factor",
          "add_offset",
          "_Unsigned",
          "dtype");

  private static final Pattern SITE =
      Pattern.compile("(?i).*(site|station|platform)s?(_?(name|code|id)s?)?");

  private final Source source;
  private final Set<String> times = new HashSet<>();
  private final Map<List<String>, Optional<DataArray>> auxiliary = new HashMap<>();
  private final Set<String> numericDimensions = new HashSet<>();
  private final Map<String, NetcdfVariable> bounded = new HashMap<>();
  private final Map<String, DataArray> decoded = new LinkedHashMap<>();

  private CfVariables(Source source, List<NetcdfVariable> variables) {
    this.source = source;
    for (NetcdfVariable variable : variables) {
      if (variable.storage() instanceof Numbers) {
        numericDimensions.addAll(variable.dimensions());
      }
      named(variable, "bounds").forEach(path -> bounded.put(path, variable));
    }
    variables.forEach(variable -> decoded.put(variable.path(), decode(variable)));
  }

  static Contents contents(Source source, List<NetcdfVariable> variables) {
    if (variables.isEmpty()) {
      throw new FormatException(source.name + " holds no variable of numbers or text.");
    }
    var file = new CfVariables(source, variables);
    Map<String, DataArray> arrays = new LinkedHashMap<>();
    Set<String> supporting = new HashSet<>();
    for (NetcdfVariable variable : variables) {
      arrays.put(variable.path(), file.withCoordinates(variable));
      Stream.of("coordinates", "bounds", "grid_mapping")
          .flatMap(attribute -> named(variable, attribute))
          .forEach(supporting::add);
      variable.dimensions().forEach(name -> supporting.add(variable.group() + name));
    }
    List<String> data = new ArrayList<>(arrays.keySet());
    data.removeIf(supporting::contains);
    return new Contents(arrays, data.size() == 1 ? arrays.get(data.get(0)) : null, List.of());
  }

  private static Stream<String> named(NetcdfVariable variable, String attribute) {
    return Arrays.stream(variable.textAttribute(attribute).split("\\s+"))
        .filter(name -> !name.isEmpty())
        .map(name -> variable.group() + name);
  }

  private DataArray decode(NetcdfVariable variable) {
    DataArray values;
    String units = "";
    if (variable.storage() instanceof Numbers numbers) {
      values = CfNumbers.decode(source, variable, numbers);
      NetcdfVariable described =
          variable.attributes().containsKey("units")
              ? variable
              : bounded.getOrDefault(variable.path(), variable);
      CfTime time =
          CfTime.of(described.textAttribute("units"), described.textAttribute("calendar"));
      if (time == null) {
        units = described.textAttribute("units");
      } else {
        values = times(variable, values, time);
        times.add(variable.path());
      }
    } else if (variable.storage() instanceof Characters characters) {
      values = characters(variable, characters);
    } else {
      var strings = (Strings) variable.storage();
      values = new StoredTexts(source, variable.path(), variable.shape(), 0, strings.reader());
    }
    List<String> dimensions = variable.dimensions().stream().limit(values.shape().length).toList();
    return new LabelledArray(values, dimensions, Map.of(), units.isEmpty() ? null : units);
  }

  private DataArray times(NetcdfVariable variable, DataArray counts, CfTime time) {
    return new StoredTexts(
        source,
        variable.path(),
        variable.shape(),
        0,
        () -> {
          try {
            return Arrays.stream(counts.numbers()).mapToObj(time::format).toArray(String[]::new);
          } catch (DateTimeException e) {
            throw new FormatException(
                source.describe(variable.path()) + " holds a time out of range: " + e.getMessage(),
                e);
          }
        });
  }

  /** The last axis of a char variable runs along its texts, unless numbers use that axis too. */
  private DataArray characters(NetcdfVariable variable, Characters stored) {
    int last = variable.dimensions().size() - 1;
    boolean joined =
        stored.width() == 1
            && last >= 0
            && !numericDimensions.contains(variable.dimensions().get(last));
    int[] shape = joined ? Shapes.without(variable.shape(), last) : variable.shape();
    int width = joined ? variable.shape()[last] : stored.width();
    return new StoredTexts(
        source,
        variable.path(),
        shape,
        width,
        () -> {
          int count = (int) Shapes.size(shape);
          String[] texts =
              StoredTexts.split(stored.bytes().get(0, count * width), count, width, UTF_8);
          // Fortran pads with blanks.
          return Arrays.stream(texts).map(String::stripTrailing).toArray(String[]::new);
        });
  }

  private DataArray withCoordinates(NetcdfVariable variable) {
    DataArray array = Objects.requireNonNull(decoded.get(variable.path()));
    Map<String, DataArray> coordinates = new HashMap<>();
    for (int axis = 0; axis < array.dimensions().size(); axis++) {
      String dimension = array.dimensions().get(axis);
      DataArray coordinate = coordinate(variable, dimension);
      if (coordinate != null && coordinate.shape()[0] == array.shape()[axis]) {
        coordinates.put(dimension, coordinate);
      }
    }
    return new LabelledArray(array, array.dimensions(), coordinates, array.units());
  }

  /** The variable of the dimension's name, in this group or above; else CF's label variables. */
  private @Nullable DataArray coordinate(NetcdfVariable variable, String dimension) {
    String group = variable.group();
    for (int end = group.length();
        end >= 0;
        end = end == 0 ? -1 : group.lastIndexOf('/', end - 2) + 1) {
      DataArray candidate = along(group.substring(0, end) + dimension, dimension);
      if (candidate != null) {
        return candidate;
      }
    }
    Map<String, DataArray> labels = new LinkedHashMap<>();
    for (String path : named(variable, "coordinates").toList()) {
      DataArray candidate = along(path, dimension);
      if (candidate != null && candidate.kind() == DataArray.Kind.TEXT) {
        labels.put(path, candidate);
      }
    }
    return auxiliary
        .computeIfAbsent(List.copyOf(labels.keySet()), paths -> labels(labels))
        .orElse(null);
  }

  /** The rows of a network are told apart by their times, or else by their sites and times. */
  private Optional<DataArray> labels(Map<String, DataArray> candidates) {
    List<String> timed = candidates.keySet().stream().filter(times::contains).toList();
    List<String> sited =
        candidates.keySet().stream().filter(path -> SITE.matcher(path).matches()).toList();
    List<String> paths = timed.size() == 1 ? timed : List.copyOf(candidates.keySet());
    if (paths.size() != 1) {
      return Optional.empty();
    }
    DataArray only = Objects.requireNonNull(candidates.get(paths.get(0)));
    String[] texts = only.texts();
    if (areDistinct(texts)) {
      return Optional.of(only);
    }
    if (timed.size() != 1 || sited.size() != 1 || sited.equals(timed)) {
      return Optional.empty();
    }
    String[] sites = Objects.requireNonNull(candidates.get(sited.get(0))).texts();
    return Optional.of(
        TextArray.vector(
            IntStream.range(0, texts.length).mapToObj(i -> sites[i] + "/" + texts[i]).toList()));
  }

  private @Nullable DataArray along(String path, String dimension) {
    DataArray array = decoded.get(path);
    return array != null && array.dimensions().equals(List.of(dimension)) ? array : null;
  }

  private static boolean areDistinct(String[] labels) {
    return new HashSet<>(Arrays.asList(labels)).size() == labels.length;
  }
}
