package org.backwind.model;

/** A model that has no answer, for a reason that its author can mend. */
public final class ModelException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String pointer;

  public ModelException(String pointer, String detail) {
    super(detail);
    this.pointer = pointer;
  }

  /** A fault in one variable's prior. */
  public static ModelException inPrior(String variable, String detail) {
    return new ModelException(priorPointer(variable), detail);
  }

  public static String priorPointer(String variable) {
    return child("/priors", variable);
  }

  /** The JSON pointer to a key of the object at another pointer. */
  public static String child(String pointer, String key) {
    return pointer + "/" + key.replace("~", "~0").replace("/", "~1");
  }

  /** The part of the job at fault, as a JSON pointer. */
  public String pointer() {
    return pointer;
  }
}
