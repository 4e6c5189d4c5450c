package org.backwind.files;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import org.backwind.arrays.DataArray;
import org.backwind.database.Blobs;
import org.backwind.database.Transfer;
import org.backwind.files.StoredFile.ArrayInfo;
import org.backwind.formats.ArrayFile;
import org.backwind.node.Resources;
import org.backwind.node.Scratch;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.stereotype.Component;

/** Owners' files: in the database for good, and on this process's disk while they are in use. */
@Component
public final class FileStore {
  private final FileTable table;
  private final Blobs blobs;
  private final OpenFiles openFiles;
  private final StorageLimits storage;

  FileStore(FileTable table, Blobs blobs, OpenFiles openFiles, StorageLimits storage) {
    this.table = table;
    this.blobs = blobs;
    this.openFiles = openFiles;
    this.storage = storage;
  }

  public Optional<OpenFile> open(String owner, UUID id, Resources scope) throws IOException {
    StoredFile file = table.find(owner, id).orElse(null);
    if (file == null) {
      return Optional.empty();
    }
    OpenFiles.Entry entry =
        openFiles.get(
            new OpenFiles.Key(owner, file.sha256(), file.name()),
            scope,
            content -> new Scratch(content).write(out -> blobs.read(file.blob(), out)));
    return Optional.of(
        new OpenFile(id, file.name(), file.sha256(), entry.content(), entry.arrays(), null));
  }

  /** Checks a file and gives it an id. Nothing of it outlasts {@code scope} unless it is saved. */
  public OpenFile open(String owner, Received file, Resources scope) throws IOException {
    UUID id = UUID.randomUUID();
    OpenFiles.Key key = new OpenFiles.Key(owner, file.sha256(), file.name());
    scope.add(
        () -> {
          if (table.list(owner, file.sha256(), Long.MAX_VALUE, 1).isEmpty()) {
            openFiles.evict(key);
          }
        });
    OpenFiles.Entry entry = openFiles.get(key, scope, content -> Files.move(file.path(), content));
    entry.arrays().verify();
    return new OpenFile(
        id, file.name(), file.sha256(), entry.content(), entry.arrays(), file.transfer());
  }

  /**
   * Sends a received file's content to the database, unless its owner has the same there already.
   *
   * @param standalone false if the file is to go when its last job goes
   * @return the last step, to run in the transaction that accepts the file
   */
  public Runnable save(String owner, OpenFile file, boolean standalone, Resources scope)
      throws IOException {
    long size = Files.size(file.content());
    List<StoredFile> same = table.list(owner, file.sha256(), Long.MAX_VALUE, 1);
    Blobs.Pending content;
    if (same.isEmpty()) {
      storage.charge(owner, size);
      Transfer begun = file.transfer();
      content = (begun == null ? blobs.transfer(owner, file.content(), scope) : begun).finish();
    } else {
      content = Blobs.Pending.of(same.get(0).blob());
    }
    List<ArrayInfo> arrays = describe(file.arrays());
    return () -> table.insert(owner, file, content, size, arrays, standalone);
  }

  /**
   * Deletes a file unless a job uses it, and says whether it did.
   *
   * @param evenIfStandalone false to spare a file that was uploaded on its own
   */
  public boolean delete(String owner, StoredFile file, boolean evenIfStandalone) {
    try {
      if (!table.deleteIfUnused(file.id(), evenIfStandalone)) {
        return false;
      }
    } catch (DataIntegrityViolationException usedMeanwhile) {
      return false;
    }
    blobs.release(List.of(file.blob().id()));
    openFiles.evict(new OpenFiles.Key(owner, file.sha256(), file.name()));
    return true;
  }

  private static List<ArrayInfo> describe(ArrayFile file) {
    return file.names().stream()
        .map(
            name -> {
              DataArray array = file.array(name);
              return new ArrayInfo(
                  name, array.shape(), array.kind().name().toLowerCase(Locale.ROOT));
            })
        .toList();
  }
}
