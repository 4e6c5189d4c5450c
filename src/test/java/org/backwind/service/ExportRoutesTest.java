package org.backwind.service;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** From a spreadsheet's table to maps and files, over HTTP. */
class ExportRoutesTest {
  /** A prior of N(1, 1) and an observation of 3 ± 1 give N(2, 1/2). */
  private static final String JOB =
      """
      {"sensitivity": {"flux": [[1]]},
       "observations": {"values": {"file": "obs.csv", "variable": "ch4"}, "sd": 1,
                        "site": {"file": "obs.csv", "variable": "site"},
                        "time": {"file": "obs.csv", "variable": "time"}},
       "priors": {"flux": {"distribution": "normal", "mean": 1, "sd": 1}},
       "grid": {"lat": [50, 51], "lon": [0, 1], "molarMass": 16,
                "countries": {"mask": 0, "labels": ["GBR"]},
                "fields": {"flux": {"priorFlux": [[1, 2], [3, 0]], "sector": "oil/gas & coal"}}}}""";

  private static final byte[] TABLE =
      "Site;Time;CH4 (ppb)\r\nTAC;31.01.2019;3,0\r\n".getBytes(UTF_8);

  private final Client alice = Service.shared().as("alice");

  @Test
  void aJobWithAGridHasEveryExportForItsOwnerAlone() {
    String path = alice.solve(JOB, Map.of("obs.csv", TABLE));
    JsonNode maps = alice.get(path + "/maps?sector=oil%2Fgas%20%26%20coal").expect(200).json();
    assertThat(maps.at("/posterior/1/0").asDouble()).isCloseTo(6, within(1e-12));
    assertThat(maps.at("/posteriorSd/0/1").asDouble()).isCloseTo(Math.sqrt(2), within(1e-12));
    assertThat(maps.at("/uncertaintyReduction/1/1").isNull()).isTrue();
    assertThat(alice.get(path + "/result.csv").expect(200).text())
        .contains("total,countries,GBR,kg/yr,");
    for (String file :
        List.of("/result.nc", "/paris/flux.nc", "/paris/concentration.nc?averaging=PT1H")) {
      assertThat(new String(alice.get(path + file).expect(200).body(), ISO_8859_1))
          .startsWith("\211HDF");
      Service.shared().as("bob").get(path + file).expect(404);
    }
    assertThat(alice.get(path + "/maps?period=1").expect(404).text()).contains("from 0 to 0");
    alice.get(path + "/paris/concentration.nc?averaging=-PT1H").expect(400);
  }

  @Test
  void aJobWithoutAGridSaysWhyItHasNoMaps() {
    String path = alice.solve(Jobs.EXACT);
    alice.get(path + "/result.nc").expect(200);
    assertThat(alice.get(path + "/maps").expect(404).text()).contains("need a grid");
  }
}
