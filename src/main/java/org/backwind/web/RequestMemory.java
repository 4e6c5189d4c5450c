package org.backwind.web;

import org.springframework.stereotype.Component;

/** The half of the heap that requests may use together. */
@Component
public final class RequestMemory extends MemoryPool {
  RequestMemory() {
    super(Runtime.getRuntime().maxMemory() / 2);
  }
}
