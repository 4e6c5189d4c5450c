package org.backwind.inversions;

import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** The ids of files and inversions, as jobs and queries write them. */
public final class Ids {
  private static final Pattern ID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private Ids() {}

  public static Optional<UUID> parse(String text) {
    return ID.matcher(text).matches() ? Optional.of(UUID.fromString(text)) : Optional.empty();
  }
}
