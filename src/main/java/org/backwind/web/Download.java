package org.backwind.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.backwind.node.Scratch.Content;
import org.springframework.http.ContentDisposition;
import org.springframework.http.HttpInputMessage;
import org.springframework.http.HttpOutputMessage;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.AbstractHttpMessageConverter;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.util.StreamUtils;

/**
 * A body that is written straight to the caller.
 *
 * @param size in bytes, or -1 if it is not known beforehand
 */
public record Download(long size, Content content) {
  public ResponseEntity<Download> asJson() {
    return ResponseEntity.ok().contentType(MediaType.APPLICATION_JSON).body(this);
  }

  public ResponseEntity<Download> asFile(String name, MediaType type) {
    ContentDisposition attachment =
        ContentDisposition.attachment().filename(name.replaceAll("\\p{Cc}", "_"), UTF_8).build();
    return ResponseEntity.ok()
        .contentType(type)
        .headers(headers -> headers.setContentDisposition(attachment))
        .body(this);
  }

  static final class Converter extends AbstractHttpMessageConverter<Download> {
    Converter() {
      super(MediaType.ALL);
    }

    @Override
    protected boolean supports(Class<?> type) {
      return type == Download.class;
    }

    @Override
    protected Download readInternal(Class<? extends Download> type, HttpInputMessage input) {
      throw new HttpMessageNotReadableException("A download is only ever written", input);
    }

    @Override
    protected void writeInternal(Download download, HttpOutputMessage output) throws IOException {
      if (download.size >= 0) {
        output.getHeaders().setContentLength(download.size);
      }
      download.content.writeTo(StreamUtils.nonClosing(output.getBody()));
    }
  }
}
