package org.backwind.node;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import org.springframework.util.FileSystemUtils;

/**
 * This process's part of the data folder. Several processes may share that folder, so each locks a
 * scratch folder of its own, and empties it of whatever a killed process left there.
 */
@Component
public final class DataFolder implements AutoCloseable {
  private final Path scratch;
  private final FileChannel lock;

  DataFolder(Settings settings) throws IOException {
    Path all = privateFolder(settings.dataDir().toPath().resolve("scratch"));
    int number = 0;
    FileChannel taken;
    while ((taken = tryLock(all.resolve(number + ".lock"))) == null) {
      number++;
    }
    lock = taken;
    scratch = all.resolve(Integer.toString(number));
    FileSystemUtils.deleteRecursively(scratch);
    Files.createDirectory(scratch);
  }

  /** Makes a folder that other users of the machine cannot enter, and returns its real path. */
  public static Path privateFolder(Path folder) throws IOException {
    Files.createDirectories(folder);
    var posix = Files.getFileAttributeView(folder, PosixFileAttributeView.class);
    if (posix != null) {
      posix.setPermissions(PosixFilePermissions.fromString("rwx------"));
    }
    return folder.toRealPath();
  }

  /** A lock that lasts until it is closed or this process dies; null if another holds it. */
  public static @Nullable FileChannel tryLock(Path file) throws IOException {
    FileChannel channel =
        FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    try {
      if (channel.tryLock() != null) {
        return channel;
      }
    } catch (OverlappingFileLockException heldInThisProcess) {
      // As taken as if another process held it.
    }
    channel.close();
    return null;
  }

  public Path scratch() {
    return scratch;
  }

  /** A path in the scratch folder at which there is nothing yet. */
  public Scratch newScratch() {
    return new Scratch(scratch.resolve(UUID.randomUUID().toString()));
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      FileSystemUtils.deleteRecursively(scratch);
    }
  }
}
