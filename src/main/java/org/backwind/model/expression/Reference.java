package org.backwind.model.expression;

/** A variable, by name. */
public final class Reference extends Leaf {
  private final String name;

  Reference(String name, int size) {
    super(size);
    this.name = name;
  }

  public String name() {
    return name;
  }
}
