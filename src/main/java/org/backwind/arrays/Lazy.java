package org.backwind.arrays;

import java.lang.ref.SoftReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is made when first asked for, and again if the heap has since needed its room. */
public final class Lazy<T> implements Supplier<T> {
  private final Supplier<T> maker;
  private SoftReference<@Nullable T> value = new SoftReference<>(null);

  public Lazy(Supplier<T> maker) {
    this.maker = maker;
  }

  @Override
  public synchronized T get() {
    T made = value.get();
    if (made == null) {
      made = maker.get();
      value = new SoftReference<>(made);
    }
    return made;
  }
}
