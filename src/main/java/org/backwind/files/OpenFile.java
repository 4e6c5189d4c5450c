package org.backwind.files;

import java.nio.file.Path;
import java.util.UUID;
import org.backwind.database.Transfer;
import org.backwind.formats.ArrayFile;
import org.jspecify.annotations.Nullable;

/** A file whose arrays can be read, until the scope that opened it closes. */
public record OpenFile(
    UUID id,
    String name,
    String sha256,
    Path content,
    ArrayFile arrays,
    @Nullable Transfer transfer) {}
