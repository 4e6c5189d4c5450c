package org.backwind.results;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.security.Principal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.backwind.files.FileStore;
import org.backwind.inference.Posterior;
import org.backwind.inference.query.Answer;
import org.backwind.inference.query.JointQueries;
import org.backwind.inference.query.Queries;
import org.backwind.inversions.Ids;
import org.backwind.inversions.Inversion;
import org.backwind.inversions.OwnerArrays;
import org.backwind.inversions.RequestLimits;
import org.backwind.job.Job;
import org.backwind.job.QueryReader;
import org.backwind.linalg.Workspace;
import org.backwind.model.JointQuery;
import org.backwind.model.Query;
import org.backwind.node.DataFolder;
import org.backwind.node.Resources;
import org.backwind.web.JsonBodies;
import org.backwind.web.Problem;
import org.backwind.web.RequestMemory;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

@Tag(name = "Queries", description = "New questions for finished jobs, with no refit.")
@RestController
@RequestMapping(path = "/v1", consumes = APPLICATION_JSON_VALUE, produces = APPLICATION_JSON_VALUE)
record QueryRoutes(
    Solutions solutions,
    JsonBodies json,
    RequestMemory memory,
    FileStore files,
    DataFolder folder,
    RequestLimits limits,
    ArrayProducts earlier) {
  private static final String QUERY = "This query";

  @Operation(summary = "Ask for new totals and quantities, or what an intervention would do")
  @PostMapping("/inversions/{id}/queries")
  Answer queryInversion(Principal owner, @PathVariable UUID id, HttpServletRequest request)
      throws IOException {
    try (Resources scope = new Resources()) {
      Inversion inversion = solutions.finished(owner.getName(), id);
      JsonNode document = json.read(request, scope);
      scope.add(Workspace.open());
      Solution solution = solutions.open(inversion, scope);
      return limits.within(
          QUERY,
          scope,
          bounds -> {
            Query query = QueryReader.read(document, solution.job(), arrays(owner, scope), bounds);
            memory.reserve(QUERY, Queries.memoryBytes(solution.posterior(), query), scope);
            return Queries.answer(solution.posterior(), query, solution.job().sampling().seed());
          });
    }
  }

  @Operation(summary = "Ask across jobs, such as for a year from twelve months")
  @PostMapping("/queries")
  Answer queryInversions(Principal owner, HttpServletRequest request) throws IOException {
    try (Resources scope = new Resources()) {
      JsonNode document = json.read(request, scope);
      scope.add(Workspace.open());
      Map<String, Posterior> posteriors = new LinkedHashMap<>();
      Map<String, Job> jobs = new LinkedHashMap<>();
      for (Map.Entry<String, String> named : QueryReader.inversions(document).entrySet()) {
        UUID id =
            Ids.parse(named.getValue())
                .orElseThrow(() -> Problem.notFound("inversion", named.getValue()));
        Solution solution = solutions.open(solutions.finished(owner.getName(), id), scope);
        posteriors.put(named.getKey(), solution.posterior());
        jobs.put(named.getKey(), solution.job());
      }
      long seed = jobs.values().stream().mapToLong(job -> job.sampling().seed()).sum();
      return limits.within(
          QUERY,
          scope,
          bounds -> {
            JointQuery query = QueryReader.readJoint(document, jobs, arrays(owner, scope), bounds);
            List<Posterior> ordered =
                query.jobs().stream()
                    .map(name -> Objects.requireNonNull(posteriors.get(name)))
                    .toList();
            memory.reserve(QUERY, JointQueries.memoryBytes(ordered, query), scope);
            return JointQueries.answer(ordered, query, seed);
          });
    }
  }

  private OwnerArrays arrays(Principal owner, Resources scope) {
    return new OwnerArrays(
        new OwnerArrays.Stores(files, folder, earlier), owner.getName(), List.of(), scope);
  }
}
