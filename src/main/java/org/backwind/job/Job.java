package org.backwind.job;

import java.util.List;
import java.util.Map;
import org.backwind.job.ArraySource.DataFile;
import org.backwind.job.formula.Value;
import org.backwind.job.grid.Grid;
import org.backwind.model.Engine;
import org.backwind.model.Model;
import org.backwind.model.Sampling;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A job that has been read.
 *
 * @param resolved its document, with the defaults and seeds filled in and files as ids
 * @param files each file that it uses, once
 * @param truth of each variable if the observations are simulated, else empty
 * @param names what its variables, data, totals and quantities stand for, for queries to use
 */
public record Job(
    @Nullable String name,
    JsonNode resolved,
    Model model,
    Engine engine,
    Sampling sampling,
    boolean marginalSds,
    List<DataFile> files,
    Map<String, double[]> truth,
    @Nullable Grid grid,
    Map<String, Value> names) {}
