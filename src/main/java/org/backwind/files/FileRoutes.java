package org.backwind.files;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;
import static org.springframework.http.MediaType.APPLICATION_OCTET_STREAM;
import static org.springframework.http.MediaType.APPLICATION_OCTET_STREAM_VALUE;
import static org.springframework.http.MediaType.MULTIPART_FORM_DATA_VALUE;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.URI;
import java.security.Principal;
import java.util.UUID;
import org.backwind.database.Blobs;
import org.backwind.node.Resources;
import org.backwind.web.Download;
import org.backwind.web.Page;
import org.backwind.web.Problem;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Files", description = "Upload once, and use in many jobs.")
@RestController
@RequestMapping("/v1/files")
class FileRoutes {
  private final Uploads uploads;
  private final FileStore store;
  private final FileTable table;
  private final Blobs blobs;

  FileRoutes(Uploads uploads, FileStore store, FileTable table, Blobs blobs) {
    this.uploads = uploads;
    this.store = store;
    this.table = table;
    this.blobs = blobs;
  }

  @Operation(summary = "Upload a .npy, .npz, netCDF or CSV file")
  @PostMapping(consumes = MULTIPART_FORM_DATA_VALUE, produces = APPLICATION_JSON_VALUE)
  @ResponseStatus(HttpStatus.CREATED)
  ResponseEntity<StoredFile> uploadFile(Principal owner, HttpServletRequest request)
      throws IOException {
    try (Resources scope = new Resources()) {
      Uploads.Parts parts = uploads.receive(owner.getName(), request, scope);
      if (parts.files().size() != 1 || parts.job() != null) {
        throw new Problem(HttpStatus.BAD_REQUEST, "Send exactly one part, named file.");
      }
      OpenFile file = store.open(owner.getName(), parts.files().get(0), scope);
      store.save(owner.getName(), file, true, scope).run();
      return ResponseEntity.created(URI.create("/v1/files/" + file.id()))
          .body(getFile(owner, file.id()));
    }
  }

  @Operation(summary = "List your files, newest first")
  @GetMapping(produces = APPLICATION_JSON_VALUE)
  Page<StoredFile> listFiles(
      Principal owner,
      @Parameter(description = "Only files with this content.") @RequestParam(required = false)
          @Nullable String sha256,
      @RequestParam(required = false) @Nullable String cursor,
      @RequestParam(defaultValue = "50") int limit) {
    return Page.of(
        cursor,
        limit,
        (before, count) -> table.list(owner.getName(), sha256, before, count),
        StoredFile::serial);
  }

  @Operation(summary = "Describe a file and its arrays")
  @GetMapping(path = "/{id}", produces = APPLICATION_JSON_VALUE)
  StoredFile getFile(Principal owner, @PathVariable UUID id) {
    return table.find(owner.getName(), id).orElseThrow(() -> Problem.notFound("file", id));
  }

  @Operation(summary = "Download a file")
  @GetMapping(path = "/{id}/content", produces = APPLICATION_OCTET_STREAM_VALUE)
  ResponseEntity<Download> getFileContent(Principal owner, @PathVariable UUID id) {
    StoredFile file = getFile(owner, id);
    return new Download(file.size(), out -> blobs.read(file.blob(), out))
        .asFile(file.name(), APPLICATION_OCTET_STREAM);
  }

  @Operation(summary = "Delete a file that no job uses")
  @DeleteMapping("/{id}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void deleteFile(Principal owner, @PathVariable UUID id) {
    if (!store.delete(owner.getName(), getFile(owner, id), true)) {
      throw new Problem(HttpStatus.CONFLICT, "A job uses this file. Delete that job first.");
    }
  }
}
