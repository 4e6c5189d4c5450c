package org.backwind.web;

import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** Part of a list, newest first. */
public record Page<T>(
    List<T> items,
    @Schema(description = "The `cursor` of the next page, or null on the last.")
        @Nullable String next) {
  public static final int MAX_LIMIT = 1000;

  /**
   * Fetches one page.
   *
   * @param fetch given a serial number and a count, returns that many items from below that number
   */
  public static <T> Page<T> of(
      @Nullable String cursor,
      int limit,
      BiFunction<Long, Integer, List<T>> fetch,
      ToLongFunction<T> serial) {
    if (limit < 1 || limit > MAX_LIMIT) {
      throw new Problem(
          HttpStatus.BAD_REQUEST, "limit is %d; use 1 to %d.".formatted(limit, MAX_LIMIT));
    }
    if (cursor != null && !cursor.matches("\\d{1,18}")) {
      throw new Problem(HttpStatus.BAD_REQUEST, "cursor must be the `next` of an earlier page.");
    }
    List<T> found =
        fetch.apply(cursor == null ? Long.MAX_VALUE : Long.parseLong(cursor), limit + 1);
    return found.size() <= limit
        ? new Page<>(found, null)
        : new Page<>(
            found.subList(0, limit), Long.toString(serial.applyAsLong(found.get(limit - 1))));
  }
}
