package org.backwind.inversions;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.backwind.arrays.DataArray;
import org.backwind.files.FileStore;
import org.backwind.files.OpenFile;
import org.backwind.files.Received;
import org.backwind.formats.FormatException;
import org.backwind.formats.FormatLimitException;
import org.backwind.job.ArraySource;
import org.backwind.node.DataFolder;
import org.backwind.node.Resources;
import org.backwind.web.Problem;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** The arrays that one owner may name: those sent with a request, stored, or computed earlier. */
public final class OwnerArrays implements ArraySource {
  /** Where the arrays are kept. */
  public record Stores(FileStore files, DataFolder folder, @Nullable EarlierResults earlier) {}

  private final Stores stores;
  private final String owner;
  private final Resources scope;
  private final Map<String, Received> parts = new LinkedHashMap<>();
  private final Map<Object, DataFile> opened = new HashMap<>();
  private final Map<Object, RuntimeException> failures = new HashMap<>();
  private final List<OpenFile> unsaved = new ArrayList<>();

  /** The arrays can be read until {@code scope} closes. */
  public OwnerArrays(Stores stores, String owner, List<Received> sent, Resources scope) {
    this.stores = stores;
    this.owner = owner;
    this.scope = scope;
    for (Received part : sent) {
      Received namesake = parts.put(part.name(), part);
      if (namesake != null && !namesake.sha256().equals(part.sha256())) {
        throw new Problem(
            HttpStatus.UNPROCESSABLE_CONTENT, "Two different files are named " + part.name() + ".");
      }
    }
  }

  /** The files that have been asked for and that are not in the database yet. */
  List<OpenFile> unsaved() {
    return unsaved;
  }

  @Override
  public DataFile file(String nameOrId) {
    return once(
        nameOrId,
        () -> {
          Received part = parts.get(nameOrId);
          if (part != null) {
            return adopt(part);
          }
          UUID id = Ids.parse(nameOrId).orElseThrow(() -> noFile(nameOrId));
          return stores.files.open(owner, id, scope).orElseThrow(() -> noFile(nameOrId));
        });
  }

  @Override
  public DataFile inversionArray(String inversion, String array) {
    return once(
        List.of(inversion, array),
        () -> {
          UUID id = Ids.parse(inversion).orElse(null);
          if (id == null || stores.earlier == null) {
            throw Problem.notFound("inversion", inversion);
          }
          Path copy = scope.add(stores.folder.newScratch()).path();
          stores.earlier.copyArray(owner, id, array, copy);
          return adopt(Received.of(array + ".npy", copy));
        });
  }

  private OpenFile adopt(Received received) throws IOException {
    OpenFile file = stores.files.open(owner, received, scope);
    unsaved.add(file);
    return file;
  }

  /** Opens a file the first time that it is named. A failure is remembered too. */
  private DataFile once(Object key, Opener opener) {
    RuntimeException failure = failures.get(key);
    if (failure != null) {
      throw failure;
    }
    DataFile known = opened.get(key);
    if (known != null) {
      return known;
    }
    try {
      DataFile file = new Adapter(opener.open());
      opened.put(key, file);
      return file;
    } catch (FormatException | Problem e) {
      RuntimeException fault = asFault(e);
      failures.put(key, fault);
      throw fault;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** What the job's author can mend becomes one of its faults; limits keep their own status. */
  private static RuntimeException asFault(RuntimeException failure) {
    boolean limit =
        failure instanceof FormatLimitException
            || (failure instanceof Problem problem
                && (problem.status() == HttpStatus.CONTENT_TOO_LARGE
                    || problem.status().is5xxServerError()));
    return limit ? failure : new Unavailable(String.valueOf(failure.getMessage()));
  }

  private Unavailable noFile(String name) {
    String sent =
        parts.isEmpty()
            ? "Send it as a part named file, or give the id of an uploaded file."
            : "The request has "
                + String.join(", ", parts.keySet().stream().limit(20).toList())
                + ".";
    return new Unavailable("There is no file " + name + ". " + sent);
  }

  private interface Opener {
    OpenFile open() throws IOException;
  }

  private record Adapter(OpenFile file) implements DataFile {
    @Override
    public String id() {
      return file.id().toString();
    }

    @Override
    public String name() {
      return file.name();
    }

    @Override
    public String sha256() {
      return file.sha256();
    }

    @Override
    public List<String> names() {
      return file.arrays().names();
    }

    @Override
    public DataArray array(@Nullable String variable) {
      try {
        return file.arrays().array(variable);
      } catch (FormatException e) {
        throw asFault(e);
      }
    }
  }
}
