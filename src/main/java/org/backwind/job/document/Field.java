package org.backwind.job.document;

import static org.backwind.job.document.Wording.hint;
import static org.backwind.job.document.Wording.quote;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.backwind.arrays.ArrayException;
import org.backwind.job.ArraySource;
import org.backwind.job.Fault;
import org.backwind.job.JobSchema;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** A place in a document, which may be empty. A null is the same as a field left out. */
public final class Field implements Place {
  private final Reading reading;
  private final @Nullable Field parent;
  private final String key;
  private final JsonNode node;

  private Field(Reading reading, @Nullable Field parent, String key, JsonNode node) {
    this.reading = reading;
    this.parent = parent;
    this.key = key;
    this.node = node;
  }

  static Field root(Reading reading, String noun, JsonNode document) {
    return new Field(reading, null, noun, document);
  }

  public Reading reading() {
    return reading;
  }

  public String key() {
    return key;
  }

  public JsonNode node() {
    return node;
  }

  public String pointer() {
    return parent == null ? "" : parent.pointer() + "/" + key.replace("~", "~0").replace("/", "~1");
  }

  /** Its name in a sentence, such as {@code priors.flux.correlation[0]}. */
  public String path() {
    if (parent == null || parent.parent == null) {
      return key;
    }
    return parent.path() + (parent.node.isArray() ? "[" + key + "]" : "." + key);
  }

  public Field get(String name) {
    return new Field(reading, this, name, node.path(name));
  }

  public boolean present() {
    return !node.isMissingNode() && !node.isNull();
  }

  public boolean has(String name) {
    return get(name).present();
  }

  public Field required() {
    if (!present()) {
      throw fault("is required");
    }
    return this;
  }

  /** This field, with a default written into the document if it is empty. */
  public Field or(Object fallback) {
    return present() ? this : set(fallback);
  }

  /** Writes a value into the resolved document. */
  public Field set(Object value) {
    JsonNode written = JsonMapper.shared().valueToTree(value);
    ((ObjectNode) Objects.requireNonNull(parent).node).set(key, written);
    return new Field(reading, parent, key, written);
  }

  /** Requires an object, and reports each field of it that the schema's definition lacks. */
  public Field expect(String definition) {
    List<String> known = JobSchema.fields(definition);
    for (Field entry : entries()) {
      if (!known.contains(entry.key)) {
        entry.report("is not a known field" + hint(entry.key, known));
      }
    }
    return this;
  }

  /** The fields of an object, in the order written. */
  public List<Field> entries() {
    require(node.isObject(), "an object");
    return node.propertyNames().stream().map(this::get).toList();
  }

  public List<Field> items() {
    require(node.isArray(), "a list");
    return IntStream.range(0, node.size())
        .mapToObj(i -> new Field(reading, this, Integer.toString(i), node.get(i)))
        .toList();
  }

  /** The entries of an optional object; none if it is at fault. */
  public List<Field> anyEntries() {
    return Objects.requireNonNullElse(optional(Field::entries), List.of());
  }

  /** The items of an optional list; none if it is at fault. */
  public List<Field> anyItems() {
    return Objects.requireNonNullElse(optional(Field::items), List.of());
  }

  public String text() {
    require(node.isString(), "a string");
    return node.stringValue();
  }

  public boolean bool() {
    require(node.isBoolean(), "true or false");
    return node.booleanValue();
  }

  /** An optional switch, off by default. */
  public boolean flag() {
    return Boolean.TRUE.equals(optional(Field::bool));
  }

  public double number() {
    require(node.isNumber() && Double.isFinite(node.numberValue().doubleValue()), "a number");
    return node.numberValue().doubleValue();
  }

  public double positive() {
    require(number() > 0, "positive");
    return number();
  }

  public long integer(long least, long most) {
    boolean whole = node.isNumber() && node.canConvertToLong() && number() == Math.rint(number());
    long value = whole ? node.numberValue().longValue() : 0;
    require(
        whole && value >= least && value <= most, "a whole number from " + least + " to " + most);
    return value;
  }

  /** The constant whose name, in lower case, this field holds. */
  public <E extends Enum<E>> E choice(Class<E> type) {
    return choice(Arrays.asList(type.getEnumConstants()), e -> e.name().toLowerCase(Locale.ROOT));
  }

  public <E> E choice(List<E> choices, Function<E, String> naming) {
    List<String> names = choices.stream().map(naming).toList();
    if (!names.contains(text())) {
      throw fault("cannot be " + quote(text()) + hint(text(), names));
    }
    return choices.get(names.indexOf(text()));
  }

  private void require(boolean holds, String kind) {
    required();
    if (!holds) {
      throw fault("must be " + kind + ", not " + describe(node));
    }
  }

  /** A JSON value in a few words. */
  public static String describe(JsonNode value) {
    if (value.isString()) {
      return quote(value.stringValue());
    }
    return value.isObject() ? "an object" : value.isArray() ? "a list" : value.toString();
  }

  /** Reads this field, and gives null for one at fault so that the rest can still be checked. */
  public <T> @Nullable T attempt(Function<Field, ? extends @Nullable T> reader) {
    try {
      return reader.apply(this);
    } catch (ArrayException | ArraySource.Unavailable unreadable) {
      String predicate = "cannot be read: " + unreadable.getMessage();
      if (unreadable instanceof ArrayException array && array.pastLimit()) {
        throw reading.pastLimit(this, predicate);
      }
      report(predicate);
      return null;
    } catch (Refusal recorded) {
      return null;
    }
  }

  /** As {@link #attempt}, and null for an empty field too. */
  public <T> @Nullable T optional(Function<Field, ? extends @Nullable T> reader) {
    return present() ? attempt(reader) : null;
  }

  /** As {@link #attempt}, for a check that gives nothing. */
  public void check(Consumer<Field> checker) {
    attempt(
        field -> {
          checker.accept(field);
          return field;
        });
  }

  @Override
  public void report(String predicate) {
    reading.record(new Fault(pointer(), path() + " " + predicate));
  }
}
