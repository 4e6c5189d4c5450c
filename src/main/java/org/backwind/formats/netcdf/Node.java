package org.backwind.formats.netcdf;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A group or a variable of a file to be written. */
public abstract sealed class Node permits Group, Variable {
  final String name;

  /** Each a String or a Double. */
  final Map<String, Object> attributes = new LinkedHashMap<>();

  Node(String name) {
    this.name = name;
  }

  /** As the file has it, which may differ from the name asked for. */
  public String name() {
    return name;
  }

  /** Sets an attribute, unless the text is null. */
  public Node with(String attribute, @Nullable String text) {
    if (text != null) {
      attributes.put(attribute, text);
    }
    return this;
  }

  public Node with(String attribute, double number) {
    attributes.put(attribute, number);
    return this;
  }
}
