package org.backwind.linalg;

/**
 * The Vector API needs {@code --add-modules}, which a jar's manifest cannot give. The manifest can
 * export the method by which the JVM loads its own modules late, so the jar needs no flag.
 */
final class VectorApi {
  private static final String MODULE = "jdk.incubator.vector";

  private VectorApi() {}

  static void load() {
    if (ModuleLayer.boot().findModule(MODULE).isEmpty()) {
      try {
        Class.forName("jdk.internal.module.Modules")
            .getMethod("loadModule", String.class)
            .invoke(null, MODULE);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("Start Java with --add-modules " + MODULE, e);
      }
    }
  }
}
