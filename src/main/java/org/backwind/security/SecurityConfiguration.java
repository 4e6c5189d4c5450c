package org.backwind.security;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import org.backwind.node.CannotStartException;
import org.backwind.web.Problem;
import org.backwind.web.ProblemResponses;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.security.config.ObjectPostProcessor;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.config.observation.SecurityObservationSettings;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.AnonymousAuthenticationFilter;
import org.springframework.security.web.header.HeaderWriterFilter;

@Configuration(proxyBeanMethods = false)
class SecurityConfiguration {
  private static final String CONTENT_POLICY =
      "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:;"
          + " frame-ancestors 'none'; base-uri 'none'";

  /** Runs before any other bean is made, so that nothing has started when it refuses. */
  @Bean
  static BeanFactoryPostProcessor loopbackOnlyWithoutTokens(Environment settings)
      throws UnknownHostException {
    String address = settings.getProperty("server.address", "");
    boolean loopback = !address.isBlank() && InetAddress.getByName(address).isLoopbackAddress();
    if (tokens(settings).isEmpty() && !loopback) {
      throw new CannotStartException(
          "Backwind will not listen on '%s' without tokens. Set BACKWIND_TOKENS to owner:token pairs."
              .formatted(address));
    }
    return beans -> {};
  }

  /** Timing each filter costs more than solving a small job. */
  @Bean
  SecurityObservationSettings untimedFilters() {
    return SecurityObservationSettings.noObservations();
  }

  @Bean
  SecurityFilterChain access(HttpSecurity http, Environment settings) {
    // No cookie is ever honoured, so there is no session for a forged request to ride on.
    return http.csrf(AbstractHttpConfigurer::disable)
        .logout(AbstractHttpConfigurer::disable)
        .requestCache(AbstractHttpConfigurer::disable)
        .sessionManagement(s -> s.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
        .headers(
            headers ->
                headers
                    .contentSecurityPolicy(csp -> csp.policyDirectives(CONTENT_POLICY))
                    .addObjectPostProcessor(new EagerHeaders()))
        .addFilterBefore(new OwnerFilter(tokens(settings)), AnonymousAuthenticationFilter.class)
        .authorizeHttpRequests(
            routes ->
                routes
                    .requestMatchers("/actuator/health/**")
                    .permitAll()
                    .requestMatchers("/v1/**", "/actuator/**")
                    .authenticated()
                    .anyRequest()
                    .permitAll())
        .exceptionHandling(
            e -> e.authenticationEntryPoint((request, response, why) -> challenge(response)))
        .build();
  }

  /** Headers written late would race with a held answer that another thread completes. */
  private static final class EagerHeaders implements ObjectPostProcessor<HeaderWriterFilter> {
    @Override
    public <F extends HeaderWriterFilter> F postProcess(F filter) {
      filter.setShouldWriteHeadersEagerly(true);
      return filter;
    }
  }

  private static Tokens tokens(Environment settings) {
    return new Tokens(settings.getProperty("backwind.tokens", ""));
  }

  private static void challenge(HttpServletResponse response) throws IOException {
    response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
    ProblemResponses.send(
        new Problem(HttpStatus.UNAUTHORIZED, "Send a valid token as Authorization: Bearer."),
        response);
  }
}
