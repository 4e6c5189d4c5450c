package org.backwind.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.assertj.core.api.Assertions;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.LabelledArray;
import org.backwind.arrays.NumberArray;
import org.backwind.arrays.TextArray;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Whatever it is given, a reader accepts it or lists faults. -Dfuzz.rounds makes a longer run. */
class ReaderFuzzTest {
  private static final int ROUNDS = Integer.getInteger("fuzz.rounds", 1500);
  private static final JobLimits LIMITS = new JobLimits(10_000, 1_000_000);
  private static final Map<String, DataArray> FILES =
      Map.of(
          "H",
              new LabelledArray(
                  new NumberArray(new double[] {1, 3, 5, 2, 4, 6}, 2, 3),
                  List.of("region", "obs"),
                  Map.of("region", TextArray.vector("N", "S")),
                  "ppb"),
          "v",
              new LabelledArray(
                  NumberArray.vector(1, 2),
                  List.of("region"),
                  Map.of("region", TextArray.vector("S", "N")),
                  "1"),
          "cube",
              new LabelledArray(
                  new NumberArray(new double[] {1, 2, 3, 4, 5, 6}, 3, 1, 2),
                  List.of("obs", "time", "cell"),
                  Map.of(),
                  "ppm/(g/s"),
          "one", new NumberArray(new double[] {1}),
          "none", new NumberArray(new double[0], 0, 2),
          "words", TextArray.vector("a", "", "a"));
  private static final ArraySource SOURCE = TestJobs.source(FILES);

  private static final List<String> JOBS =
      List.of(
          Faults.with(
              """
              name: 'all', sensitivity: {flux: {file: 'H'}, scaled: {files: ['cube'], columns: [0, 2]}},
              observations: {offset: 'bias', weight: 's', units: 'ppb', use: [true, true, false], groups: {inlet: [1, 2, 1]}},
              priors: {flux: {distribution: 'lognormal', mean: {file: 'v'}, sd: 's', labels: ['S', 'N'], correlation: [{identity: 1},
                         {kernel: 'gaussian', length: 's', lat: [1, 2], lon: [3, 4]}]},
                       s: {distribution: 'gamma', shape: 2, rate: 1, upper: 9},
                       bias: {distribution: 'studentT', location: 0, scale: 1, degreesOfFreedom: 3, per: ['site', 'P7D', 'inlet']},
                       k: {distribution: 'categorical', probabilities: [0.5, 0.5]}},
              modelError: {sd: 's', scale: 'observed', of: ['flux'], floor: 1, timescale: 'PT6H'},
              data: {M: [[1, 2], [3, 4]], at: [1, 0], names: ['N', 'S']}, quantities: {scaled: 'flux * M[k]', p: {expression: 'T > 1', units: '1'}},
              totals: {T: {weights: {flux: [[1, 2], [3, 4]], s: 1}, labels: ['a', 'b'], units: 'Tg/yr'}},
              conditions: ['sum(flux) == 2', '1 ~ normal(T, 1)'], logLikelihood: ['-s'],
              sampling: {seed: 1, method: 'metropolis', stepSize: {flux: [1, 1], s: 1, bias: 1}}
              """),
          Faults.with(
              """
              observations: {sd: null, covariance: [[1, 0, 0], [0, 1, 0], [0, 0, 1]], priorModelled: [1, 2, 3]},
              priors: {flux: {mean: 'mu', sd: null, covariance: [[1, 0.5], [0.5, 1]]}, mu: {distribution: 'uniform', lower: 0, upper: 2}}
              """),
          Faults.with(
              """
              observations: {degreesOfFreedom: 4, values: {simulate: {truth: {flux: 1}, seed: 2}}},
              priors: {x: {distribution: 'normal', mean: 'flux', sd: 1, size: 2, correlation: [{matrix: [[1]]},
                          {kernel: 'matern52', length: 'P1M', time: ['2019-01', '2019-02']}]}}
              """));

  private static final JsonNode VALUES =
      TestJobs.json(
          """
          [null, true, 0, -1, 0.5, 2, 3, 1e-320, 1e308, 1e999, -999, 9000, 4294967297, 99999999999999999999999, NaN, '', ' ', '%s', '\\u0000',
           'flux', 's', 'k', 'T', 'M', 'names', 'bias', 'site', 'month', 'Infinity', '-Infinity', 'P0D', 'PT0.001S', 'P2147483647W', 'P9999Y', '0000-01',
           'flat', 'normal', 'beta', 'uniform', 'categorical', 'cauchy', 'inverseGamma', 'modelled', 'metropolis',
           [], [[]], [null], [1], [1, 2], [1, 2, 3], [[1, 2]], [[1], [2], [3]], [[1, 1], [1, 1]], ['flux'], ['a', 'b'], [{}], [1e308, 1e308, -1e308],
           {}, {flux: 1}, {simulate: {}}, {file: 'H'}, {file: 'v'}, {file: 'cube', transpose: true}, {file: 'one'}, {file: 'none'}, {file: 'words'},
           {files: ['one', 'one']}, {files: ['v', 'one']}, {files: ['words', 'v']}, {files: ['H', 'cube']}, {inversion: 'a', array: 'b'}]
          """);

  private static final String[] LEAVES =
      "flux s k T M at names bias scaled 0 1 2 1e308 .5 'N' `flux` nothing".split(" ");
  private static final String[] FORMS =
      ("#+# #-# #*# #/# #^# -# (#) #[#] #[0:1] [#,#] #<# #==# #!=# log(#) sum(#) mean(#) min(#,#) max(#) dot(#,#) where(#,#,#)"
              + " #~normal(#,#) #~beta(alpha=#,beta=#) #~categorical(probabilities=#) #~lognormal(mean=#,sd=#)")
          .split(" ");
  private static final String STRAYS = "()[]'`~=,.:e\\\u0000\ud800 ";

  private final Random random = new Random(Long.getLong("fuzz.seed", 1));
  private final List<String> fields =
      JobSchema.definitions().propertyNames().stream()
          .filter(name -> !name.equals("Array"))
          .flatMap(name -> JobSchema.fields(name).stream())
          .toList();

  @Test
  void jobs() {
    List<JsonNode> seeds = JOBS.stream().map(job -> TestJobs.read(job, FILES).resolved()).toList();
    fuzz(() -> mutated(seeds.get(random.nextInt(seeds.size()))), ReaderFuzzTest::readTwice);
  }

  @Test
  void expressions() {
    JsonNode seed = TestJobs.json(JOBS.get(0));
    fuzz(
        () -> {
          ObjectNode job = (ObjectNode) seed.deepCopy();
          switch (random.nextInt(4)) {
            case 0 -> job.withArray("conditions").add(expression());
            case 1 -> job.withObject("observations").put("offset", expression());
            case 2 -> job.withObject("/priors/bias").put("location", expression());
            default -> job.withObject("quantities").put("q", expression());
          }
          return job;
        },
        ReaderFuzzTest::readTwice);
  }

  @Test
  void queries() {
    Job job = TestJobs.read(JOBS.get(0), FILES);
    JsonNode single =
        TestJobs.json(
            "{totals: {U: {weights: {flux: 1}}}, quantities: {q: 'U - T'}, data: {at: [1]}, intervene: {'flux[at]': '0', k: 1}}");
    JsonNode joint =
        TestJobs.json(
            "{inversions: {a: 'x', b: 'y'}, correlation: [[1, 0], [0, 1]], quantities: {q: 'a.T + b.T'}}");
    fuzz(() -> mutated(single), query -> QueryReader.read(query, job, SOURCE, LIMITS));
    fuzz(
        () -> mutated(joint),
        query -> {
          Map<String, Job> jobs = new HashMap<>();
          QueryReader.inversions(query).keySet().forEach(name -> jobs.put(name, job));
          QueryReader.readJoint(query, jobs, SOURCE, LIMITS);
        });
  }

  /** What has been accepted must be read again, by a worker, to the same document. */
  private static void readTwice(JsonNode document) {
    JsonNode resolved = JobReader.check(document, SOURCE, LIMITS).resolved();
    Assertions.assertThatCode(
            () -> assertThat(JobReader.read(resolved, SOURCE).resolved()).isEqualTo(resolved))
        .doesNotThrowAnyException();
  }

  private static void fuzz(Supplier<JsonNode> documents, Consumer<JsonNode> reader) {
    int accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
      JsonNode document = documents.get();
      try {
        reader.accept(document);
        accepted++;
      } catch (InvalidJobException refusal) {
        assertThat(refusal.faults()).as(() -> document.toString()).isNotEmpty();
      } catch (RuntimeException | AssertionError crash) {
        throw new AssertionError(document.toString(), crash);
      }
    }
    assertThat(accepted).isBetween(ROUNDS / 100, ROUNDS * 9 / 10);
  }

  private JsonNode mutated(JsonNode seed) {
    ArrayNode root = JsonNodeFactory.instance.arrayNode().add(seed.deepCopy());
    for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
      List<JsonNode> containers = new ArrayList<>();
      collect(root, containers);
      JsonNode container = containers.get(random.nextInt(containers.size()));
      JsonNode value =
          random.nextInt(8) == 0
              ? JsonNodeFactory.instance.stringNode(expression())
              : VALUES.get(random.nextInt(VALUES.size())).deepCopy();
      if (container instanceof ObjectNode object) {
        List<String> keys =
            object.isEmpty() || random.nextInt(4) == 0
                ? fields
                : List.copyOf(object.propertyNames());
        object.set(keys.get(random.nextInt(keys.size())), value);
      } else if (!container.isEmpty()) {
        ((ArrayNode) container).set(random.nextInt(container.size()), value);
      }
    }
    return root.get(0);
  }

  private static void collect(JsonNode node, List<JsonNode> containers) {
    if (node.isContainer()) {
      containers.add(node);
      node.forEach(child -> collect(child, containers));
    }
  }

  private String expression() {
    StringBuilder text = new StringBuilder("#");
    for (int growth = random.nextInt(5), at = 0; at >= 0; at = text.indexOf("#")) {
      String[] choices = growth-- > 0 ? FORMS : LEAVES;
      text.replace(at, at + 1, choices[random.nextInt(choices.length)]);
    }
    if (random.nextInt(5) == 0) {
      text.insert(
          random.nextInt(text.length() + 1), STRAYS.charAt(random.nextInt(STRAYS.length())));
    }
    return text.toString();
  }
}
