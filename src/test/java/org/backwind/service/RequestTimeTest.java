package org.backwind.service;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RequestTimeTest {
  @Test
  void aQueryOfHoursIsStoppedAndTheNextIsAnswered() {
    try (Service service = Service.start(Databases.create(), "--backwind.limits.request-time=5s")) {
      Client client = service.anonymous();
      String path = client.solve(Jobs.sampled(20_000)) + "/queries";
      String terms = " + sum(exp(log(1 + (y - x[0])^2)))".repeat(20);
      String endless =
          """
          {"data": {"y": [%s3]}, "quantities": {"q": "0%s"}}
          """
              .formatted("2,4,".repeat(50_000), terms);

      assertThat(client.post(path, endless).expect(413).text()).contains("stopped after 5 s");
      client.post(path, "{\"quantities\": {\"q\": \"x[0] > 1\"}}").expect(200);
    }
  }
}
