package org.backwind.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.backwind.files.Sha256;
import org.backwind.service.Client.Reply;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** A job's life, as a caller sees it. */
class InversionsTest {
  private final Client alice = Service.shared().as("alice");

  private void assertKnownAnswer(String path) {
    JsonNode x = alice.get(path + "/result").expect(200).json().at("/variables/x");
    assertThat(x.at("/mean/0").asDouble()).isCloseTo(Jobs.MEAN, within(1e-12));
    assertThat(x.at("/sd/0").asDouble()).isCloseTo(Math.sqrt(Jobs.VARIANCE), within(1e-12));
  }

  @Test
  void aWaitingPostAnswersWhenTheJobHasEnded() {
    Reply reply = alice.waiting().submit(Jobs.EXACT);
    assertThat(reply.json().path("status").asString()).isEqualTo("succeeded");
    assertKnownAnswer(Client.pathOf(reply));
  }

  @Test
  void theResolvedJobCanBePostedAgain() throws IOException {
    String first = alice.solve(Jobs.withFile("H é.npy"), Map.of("H é.npy", Jobs.sensitivity()));
    String second = alice.solve(alice.get(first + "/job").text());
    alice.delete(first).expect(204);
    assertKnownAnswer(second);
    assertThat(alice.get(second + "/result").json().at("/provenance/files/H é.npy").asString())
        .isEqualTo(Sha256.of(out -> out.write(Jobs.sensitivity())));
  }

  @Test
  void aNetworkDesignTakesItsRowsFromAFileInTheRequest() {
    String design = Jobs.withFile("H.npy").replace("\"values\": [3, 5], ", "");
    String path = alice.solve(design, Map.of("H.npy", Jobs.sensitivity()));
    assertThat(alice.get(path + "/result").json().at("/variables/x/sd/0").asDouble())
        .isCloseTo(Math.sqrt(Jobs.VARIANCE), within(1e-12));
  }

  @Test
  void aBundleRunsForAnotherOwner() throws IOException {
    String path = alice.solve(Jobs.withFile("../H.npy"), Map.of("../H.npy", Jobs.sensitivity()));
    Map<String, byte[]> entries = new HashMap<>();
    try (var zip =
        new ZipInputStream(new ByteArrayInputStream(alice.get(path + "/bundle").body()))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        entries.put(entry.getName(), zip.readAllBytes());
      }
    }
    assertThat(entries).containsOnlyKeys("job.json", "_._H.npy");
    String job =
        new String(Objects.requireNonNull(entries.remove("job.json")), StandardCharsets.UTF_8);
    Client bob = Service.shared().as("bob");
    assertThat(bob.get(bob.solve(job, entries) + "/result").json().path("variables"))
        .isEqualTo(alice.get(path + "/result").json().path("variables"));
  }

  @Test
  void theMethaneExampleFindsItsTrueTotals() throws IOException {
    Path folder = Path.of("examples/methane");
    Map<String, byte[]> files = new HashMap<>();
    for (String name : List.of("observations", "sensitivity", "prior-flux", "basis", "countries")) {
      files.put(name + ".csv", Files.readAllBytes(folder.resolve(name + ".csv")));
    }
    String path = alice.solve(Files.readString(folder.resolve("job.json")), files);
    JsonNode countries = alice.get(path + "/result").json().at("/totals/countries");
    // In Gg/yr, as make.py prints them.
    double[] truths = {511, 188, 5, 1004, 274, 1522};
    for (int i = 0; i < truths.length; i++) {
      double sd = countries.at("/sd/" + i).asDouble() / 1e6;
      assertThat(sd).isLessThan(70);
      assertThat(countries.at("/mean/" + i).asDouble() / 1e6).isCloseTo(truths[i], within(3 * sd));
    }
  }

  @Test
  void aShortJobPassesALongOneWhichThenStopsWhenCancelled() {
    String endless = Client.pathOf(alice.submit(Jobs.ENDLESS));
    alice.untilComputing(endless);
    alice.get(endless + "/result").expect(409);
    String behind = Client.pathOf(alice.submit(Jobs.ENDLESS));

    assertKnownAnswer(alice.solve(Jobs.EXACT));
    assertThat(alice.with("Prefer", "wait=1").status(behind)).isEqualTo("queued");

    assertThat(alice.post(endless + "/cancel", "").json().path("status").asString())
        .isEqualTo("cancelled");
    // There is one slot for long jobs, so this shows that the computation has stopped.
    alice.untilComputing(behind);
    alice.delete(behind).expect(204);
    alice.get(behind).expect(404);
  }

  @Test
  void cancellingLeavesAFinishedJobAlone() {
    String path = alice.solve(Jobs.EXACT);
    alice.post(path + "/cancel", "").expect(200);
    assertKnownAnswer(path);
  }

  @Test
  void aJobThatRunsOutOfTimeIsUnconvergedAndHasAResult() {
    String job = Jobs.ENDLESS.replace("1e6", "0.1");
    String path = Client.pathOf(alice.submit(job));
    JsonNode status = alice.ended(path);
    assertThat(status.path("status").asString()).isEqualTo("unconverged");
    assertThat(status.at("/error/detail").asString()).isNotBlank();
    alice.get(path + "/result").expect(200);
  }

  @Test
  void aFaultFoundWhileSolvingNamesTheVariable() {
    String job =
        """
        {"sensitivity": {"seen": [[1], [1]], "unseen": [[0], [0]]},
         "observations": {"values": [3, 5], "sd": 1},
         "priors": {"seen": {"distribution": "flat"}, "unseen": {"distribution": "flat"}}}
        """;
    JsonNode status = alice.waiting().submit(job).expect(202).json();
    assertThat(status.path("status").asString()).isEqualTo("failed");
    assertThat(status.at("/error/detail").asString()).contains("unseen");
  }

  @Test
  void anIdempotencyKeyMakesOneJobEvenFromSimultaneousPosts() {
    Client keyed = alice.with("Idempotency-Key", "once");
    Map<String, byte[]> files = Map.of("H.npy", Jobs.sensitivity());
    assertThat(
            IntStream.range(0, 6)
                .parallel()
                .mapToObj(i -> keyed.submit(Jobs.withFile("H.npy"), files).expect(202).id())
                .distinct())
        .hasSize(1);
    keyed.submit(Jobs.EXACT).expect(422);
  }

  @Test
  void listsNewestFirstInPages() {
    Client lister = Service.shared().as("lister");
    for (String name : List.of("May 100%", "June", "may again")) {
      lister.solve(Jobs.EXACT.replace("Two readings", name));
    }
    List<String> names = new ArrayList<>();
    JsonNode first = lister.get("/v1/inversions?limit=2").json();
    JsonNode last =
        lister.get("/v1/inversions?limit=2&cursor=" + first.path("next").asString()).json();
    List.of(first, last)
        .forEach(page -> names.addAll(page.path("items").findValuesAsString("name")));
    assertThat(names).containsExactly("may again", "June", "May 100%");
    assertThat(last.path("next").isNull()).isTrue();
    assertThat(lister.get("/v1/inversions?name=MAY").json().path("items")).hasSize(2);
    assertThat(lister.get("/v1/inversions?name=%25").json().path("items")).hasSize(1);
    assertThat(lister.get("/v1/inversions?status=failed").json().path("items")).isEmpty();
  }

  @Test
  void aBadJobListsEveryFault() {
    String job = Jobs.exact("[[1], [1], [1]]").replace("\"mean\"", "\"maen\"");
    JsonNode errors = alice.submit(job).expect(422).json().path("errors");
    assertThat(errors.findValuesAsString("pointer")).contains("/sensitivity/x", "/priors/x/maen");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{", "{\"name\": 1, \"name\": 2}", "{} {}", "{'name': 1}"})
  void malformedJsonIs400(String body) {
    alice.submit(body).expect(400);
  }

  @ParameterizedTest
  @ValueSource(strings = {"limit=0", "limit=many", "cursor=x", "status=done"})
  void aMalformedParameterIs400(String query) {
    alice.get("/v1/inversions?" + query).expect(400);
  }

  @Test
  void otherMistakesAreProblemsToo() {
    alice.submit(Jobs.EXACT.replace("Two readings", "\\u0000")).expect(422);
    alice.get("/v1/inversions/not-an-id").expect(404);
    alice.get("/v1/nothing").expect(404);
    alice.get("/v1/inversions/%00").expect(400);
    alice.send("PUT", "/v1/inversions", new byte[0]).expect(405);
    alice
        .with("Content-Type", "text/plain")
        .send("POST", "/v1/inversions", new byte[1])
        .expect(415);
    alice.submit("", Map.of("H.npy", Jobs.sensitivity())).expect(400);
  }
}
