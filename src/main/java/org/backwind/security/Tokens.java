package org.backwind.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.backwind.node.CannotStartException;

/** The owners' bearer tokens. No message here may quote one. */
final class Tokens {
  private final Map<String, String> owners = new HashMap<>();

  /** From comma-separated {@code owner:token} pairs. An owner may have several tokens. */
  Tokens(String setting) {
    if (setting.isBlank()) {
      return;
    }
    String[] pairs = setting.split(",", -1);
    for (int i = 0; i < pairs.length; i++) {
      String[] pair = pairs[i].split(":", 2);
      if (pair.length < 2 || pair[0].isBlank() || pair[1].isBlank()) {
        throw new CannotStartException(
            "Entry %d of BACKWIND_TOKENS is not of the form owner:token".formatted(i + 1));
      }
      if (owners.put(pair[1].strip(), pair[0].strip()) != null) {
        throw new CannotStartException(
            "Entry %d of BACKWIND_TOKENS repeats an earlier token".formatted(i + 1));
      }
    }
  }

  boolean isEmpty() {
    return owners.isEmpty();
  }

  /** Takes a time that does not depend on how much of a token is right. */
  Optional<String> ownerOf(String token) {
    byte[] offered = token.getBytes(UTF_8);
    return owners.entrySet().stream()
        .filter(known -> MessageDigest.isEqual(offered, known.getKey().getBytes(UTF_8)))
        .map(Map.Entry::getValue)
        .findFirst();
  }
}
