package org.backwind.job.document;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.backwind.job.ArraySource;
import org.backwind.job.ArraySource.DataFile;
import org.backwind.job.Fault;
import org.backwind.job.InvalidJobException;
import org.backwind.job.JobLimits;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** One pass over one document: its faults, the files it uses and the memory it claims. */
public final class Reading {
  private static final int MAX_FAULTS = 200;

  private final ArraySource source;
  private final JobLimits limits;
  private final boolean thorough;
  private final Set<Fault> faults = new LinkedHashSet<>();
  private final Map<String, DataFile> files = new LinkedHashMap<>();
  private boolean refusesCodes;
  private long claimed;

  /**
   * @param thorough whether to make the checks that cost as much as reading a large matrix
   */
  public Reading(ArraySource source, JobLimits limits, boolean thorough) {
    this.source = source;
    this.limits = limits;
    this.thorough = thorough;
  }

  /** Runs a reader on a copy of the document, into which it may write defaults. */
  public <T> T read(String noun, JsonNode document, Function<Field, T> reader) {
    T result = Field.root(this, noun, writable(document)).attempt(reader);
    if (result == null || failed()) {
      throw new InvalidJobException(List.copyOf(faults), false);
    }
    return result;
  }

  /** From now on, a thorough reading takes values such as −9999 in any array as faults. */
  public void refuseCodes() {
    refusesCodes = thorough;
  }

  public boolean refusesCodes() {
    return refusesCodes;
  }

  /** A field that is read a second time names its file by an id that is not stored yet. */
  public DataFile file(String nameOrId) {
    DataFile used = files.get(nameOrId);
    return used != null ? used : source.file(nameOrId);
  }

  /** Copies the objects and shares the arrays of values, which are large and never written to. */
  private static JsonNode writable(JsonNode node) {
    if (node.isObject()) {
      ObjectNode copy = JsonNodeFactory.instance.objectNode();
      node.properties().forEach(entry -> copy.set(entry.getKey(), writable(entry.getValue())));
      return copy;
    }
    if (node.isArray() && node.valueStream().anyMatch(JsonNode::isObject)) {
      ArrayNode copy = JsonNodeFactory.instance.arrayNode();
      node.forEach(item -> copy.add(writable(item)));
      return copy;
    }
    return node;
  }

  public ArraySource source() {
    return source;
  }

  public boolean thorough() {
    return thorough;
  }

  public boolean failed() {
    return !faults.isEmpty();
  }

  public void use(DataFile file) {
    files.putIfAbsent(file.id(), file);
  }

  public List<DataFile> files() {
    return List.copyOf(files.values());
  }

  void record(Fault fault) {
    faults.add(fault);
    if (faults.size() == MAX_FAULTS) {
      faults.add(new Fault("", "reading stopped after " + MAX_FAULTS + " faults"));
      throw new InvalidJobException(List.copyOf(faults), false);
    }
  }

  public void limitVector(Place place, long length) {
    if (length > limits.maxElements()) {
      throw pastLimit(place, "has " + length + " elements; the limit is " + limits.maxElements());
    }
  }

  /** Accounts for a vector before it is allocated. */
  public void claimVector(Place place, long length) {
    limitVector(place, length);
    claimValues(place, length);
  }

  /** Accounts for numbers before they are allocated. */
  public void claimValues(Place place, long count) {
    if (count > limits.maxValues() - claimed) {
      throw pastLimit(
          place,
          "needs %d numbers in memory, on top of %d; the limit is %d"
              .formatted(count, claimed, limits.maxValues()));
    }
    limits.onClaim().accept(count);
    claimed += count;
  }

  /** Ends the reading at once. The caller throws the result. */
  public InvalidJobException pastLimit(Place place, String predicate) {
    place.report(predicate);
    return new InvalidJobException(List.copyOf(faults), true);
  }
}
