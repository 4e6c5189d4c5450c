package org.backwind.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import org.backwind.node.Resources;
import org.junit.jupiter.api.Test;

class MemoryPoolTest {
  private final MemoryPool pool = new MemoryPool(100);

  @Test
  void aScopeNeverWaitsForItself() {
    try (Resources scope = new Resources()) {
      pool.reserve("This", 70, scope);
      pool.reserve("That", 70, scope);
      assertThat(pool.hasRoomFor(1)).isFalse();
    }
    assertThat(pool.hasRoomFor(100)).isTrue();
    assertThat(pool.hasRoomFor(101)).isFalse();
  }

  @Test
  void ofTwoThatWouldWaitForEachOtherOneIsRefusedAndTheOtherGoesOn() throws InterruptedException {
    try (Resources first = new Resources()) {
      Thread growing = new Thread(() -> pool.reserve("This", 40, first));
      try (Resources second = new Resources()) {
        pool.reserve("This", 40, first);
        pool.reserve("That", 40, second);
        growing.start();
        await().until(() -> growing.getState() == Thread.State.TIMED_WAITING);

        assertThatThrownBy(() -> pool.reserve("That", 40, second))
            .hasMessageContaining("Try again");
      }
      growing.join();
      assertThat(pool.hasRoomFor(20)).isTrue();
      assertThat(pool.hasRoomFor(21)).isFalse();
    }
  }
}
