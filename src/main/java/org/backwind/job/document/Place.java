package org.backwind.job.document;

/** Somewhere that a fault can be: a field, or a character of an expression. */
public interface Place {
  /** Records a fault, which the predicate describes: "has 3 rows". The caller reads on. */
  void report(String predicate);

  /** Records a fault. The caller throws the result. */
  default Refusal fault(String predicate) {
    report(predicate);
    return new Refusal();
  }
}
