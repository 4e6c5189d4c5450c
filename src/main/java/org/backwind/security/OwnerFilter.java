package org.backwind.security;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.backwind.web.Problem;
import org.backwind.web.ProblemResponses;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.filter.OncePerRequestFilter;

/** Finds who is calling: a token's owner or, on a server without tokens, the local user. */
final class OwnerFilter extends OncePerRequestFilter {
  private static final String LOCAL_OWNER = "local";
  private static final String BEARER = "Bearer ";
  private static final Pattern LOOPBACK_HOST =
      Pattern.compile("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d+)?");

  private final Tokens tokens;

  OwnerFilter(Tokens tokens) {
    this.tokens = tokens;
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    if (tokens.isEmpty() && !isLocal(request)) {
      String detail =
          "Without BACKWIND_TOKENS, the Host must be localhost and the Origin this server's own.";
      ProblemResponses.send(new Problem(HttpStatus.FORBIDDEN, detail), response);
      return;
    }
    (tokens.isEmpty() ? Optional.of(LOCAL_OWNER) : bearer(request).flatMap(tokens::ownerOf))
        .ifPresent(OwnerFilter::actAs);
    chain.doFilter(request, response);
  }

  /** The Host check stops DNS rebinding, and the Origin check a form or script on another site. */
  private static boolean isLocal(HttpServletRequest request) {
    String host = request.getHeader(HttpHeaders.HOST);
    String origin = request.getHeader(HttpHeaders.ORIGIN);
    return host != null
        && LOOPBACK_HOST.matcher(host).matches()
        && (origin == null || origin.equalsIgnoreCase(request.getScheme() + "://" + host));
  }

  private static Optional<String> bearer(HttpServletRequest request) {
    return Optional.ofNullable(request.getHeader(HttpHeaders.AUTHORIZATION))
        .filter(header -> header.regionMatches(true, 0, BEARER, 0, BEARER.length()))
        .map(header -> header.substring(BEARER.length()).strip());
  }

  private static void actAs(String owner) {
    SecurityContext context = SecurityContextHolder.createEmptyContext();
    context.setAuthentication(
        UsernamePasswordAuthenticationToken.authenticated(owner, null, List.of()));
    SecurityContextHolder.setContext(context);
  }
}
