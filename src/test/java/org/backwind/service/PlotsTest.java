package org.backwind.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.backwind.arrays.NumberArray;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What the web page asks for, beyond the result. */
class PlotsTest {
  private final Client alice = Service.shared().as("alice");

  private static List<Double> numbers(JsonNode list) {
    return list.valueStream().map(JsonNode::asDouble).toList();
  }

  @Test
  void aTraceIsOneElementOfTheDraws() {
    String path = alice.solve(Jobs.sampled(200));
    JsonNode draws = alice.waiting().get(path + "/arrays/draws.x").expect(200).json();
    double[] second =
        draws
            .valueStream()
            .flatMap(JsonNode::valueStream)
            .mapToDouble(draw -> draw.path(1).asDouble())
            .toArray();
    assertThat(alice.waiting().get(path + "/trace?name=x&element=1").expect(200).body())
        .isEqualTo(Jobs.npy(new NumberArray(second, draws.size(), draws.path(0).size())));
    alice.get(path + "/trace?name=x&element=2").expect(404);
    alice.get(path + "/trace?name=x&element=-1").expect(404);
    alice.get(path + "/trace?name=y").expect(404);
    Service.shared().as("bob").get(path + "/trace?name=x").expect(404);
  }

  @Test
  void theIntervalsTogetherAreThoseGivenApart() {
    String arrays = alice.solve(Jobs.EXACT) + "/arrays/";
    assertThat(alice.get(arrays + "predictiveIntervals").json().valueStream())
        .containsExactlyElementsOf(
            List.of("lower95", "lower68", "upper68", "upper95").stream()
                .map(end -> alice.get(arrays + "fit." + end).json())
                .toList());
  }

  @Test
  void theOutlinePlacesAGridThatIsAProductOfTwoLines() {
    String job =
        """
        {"sensitivity": {"x": 1}, "observations": {"sd": [1], "units": "ppb"},
         "priors": {"x": {"distribution": "normal", "mean": 1, "sd": 1, "correlation": [
           {"kernel": "exponential", "length": 100, "lat": [-40.1, -41.3], "lon": 0},
           {"kernel": "exponential", "length": 100, "lat": 0, "lon": [170.7, 171, 185]}]}}}
        """;
    JsonNode outline = alice.get(alice.solve(job) + "/outline").expect(200).json();
    assertThat(outline.path("design").asBoolean()).isTrue();
    assertThat(outline.path("units").asString()).isEqualTo("ppb");
    assertThat(numbers(outline.at("/coordinates/0/lat")))
        .containsExactly(-40.1, -40.1, -40.1, -41.3, -41.3, -41.3);
    assertThat(numbers(outline.at("/coordinates/0/lon")))
        .containsExactly(170.7, 171.0, -175.0, 170.7, 171.0, -175.0);
  }
}
