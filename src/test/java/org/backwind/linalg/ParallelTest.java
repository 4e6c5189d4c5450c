package org.backwind.linalg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.junit.jupiter.api.Test;

class ParallelTest {
  @Test
  void runsEachNestedTaskOnce() {
    AtomicIntegerArray runs = new AtomicIntegerArray(900);
    Parallel.forEach(30, i -> Parallel.forEach(30, j -> runs.incrementAndGet(30 * i + j)));
    for (int i = 0; i < runs.length(); i++) {
      assertThat(runs.get(i)).isOne();
    }
  }

  @Test
  void staysOnOneThreadWhenAsked() {
    Thread caller = Thread.currentThread();
    Parallel.alone(
        () -> Parallel.forEach(1000, i -> assertThat(Thread.currentThread()).isSameAs(caller)));
  }

  @Test
  void passesOnTheFirstFailure() {
    assertThatThrownBy(() -> Parallel.forEach(50, i -> assertThat(1 / (i - 20)).isLessThan(2)))
        .isInstanceOf(ArithmeticException.class);
  }

  @Test
  void anInterruptStopsEveryTaskBeforeItReturns() {
    Thread caller = Thread.currentThread();
    AtomicInteger running = new AtomicInteger();
    assertThatThrownBy(
            () ->
                Parallel.forEach(
                    8,
                    i -> {
                      running.incrementAndGet();
                      try {
                        caller.interrupt();
                        while (true) {
                          Parallel.checkCancelled();
                        }
                      } finally {
                        running.decrementAndGet();
                      }
                    }))
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(running).hasValue(0);
  }
}
