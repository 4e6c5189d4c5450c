package org.backwind.inference.mcmc;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CautionTest {
  /** After 1,000 transitions of the first group, with a retry in one of every so many. */
  private static Caution after(int period) {
    Caution caution = new Caution();
    for (int i = 0; i < 1000; i++) {
      Tally tally = new Tally();
      tally.retried = i % period == 0 ? 1 : 0;
      caution.update(0, tally);
    }
    return caution;
  }

  @Test
  void rareRetriesLeaveTheStepAlone() {
    assertThat(after(20).factor(0)).isEqualTo(1);
  }

  @Test
  void frequentRetriesShortenTheirOwnGroupsStepButNotWithoutEnd() {
    assertThat(after(4).factor(0)).isBetween(0.5, 0.8).isEqualTo(after(1).factor(0));
    assertThat(after(1).factor(1)).isEqualTo(1);
  }
}
