package org.backwind.files;

import java.io.IOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import org.apache.commons.codec.digest.DigestUtils;
import org.backwind.node.Scratch.Content;

/** The hash by which content is known. */
public final class Sha256 {
  private Sha256() {}

  public static String of(Content content) throws IOException {
    MessageDigest digest = digest();
    content.writeTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
    return text(digest);
  }

  static MessageDigest digest() {
    return DigestUtils.getSha256Digest();
  }

  static String text(MessageDigest digest) {
    return HexFormat.of().formatHex(digest.digest());
  }
}
